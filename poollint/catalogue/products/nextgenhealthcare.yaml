name: Mirth Connect
images: [nextgenhealthcare/connect]
address: {url: [DATABASE_URL], engine: [DATABASE, =derby], user: [DATABASE_USERNAME]}
size: {read: [DATABASE_MAX_CONNECTIONS], default: 20}
assumed: Mirth fills its pools for writes and for reads, and its channels use no others
also:
  - {name: reads, size: {read: [_MP_DATABASE__READONLY_MAX__CONNECTIONS], default: 20}}
evidence: ["nextgenhealthcare/connect 3.9: server/conf/mirth.properties", "nextgenhealthcare/connect-docker: entrypoint.sh"]
