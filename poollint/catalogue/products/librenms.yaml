name: LibreNMS
images: [librenms/librenms]
address: {engine: [=mysql], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME, =librenms], user: [DB_USER, =librenms]}
size: {default: 1}
processes: {read: [FPM_PM_MAX_CHILDREN], default: 15}
assumed: all of PHP's workers can be busy at once, with one connection each
roles:
  - {when: {SIDECAR_DISPATCHER: "1"}, processes: {assumed: "its pollers are not in sight"}}
  - {when: {SIDECAR_SYSLOGNG: "1"}, processes: {default: 1}}
  - {when: {SIDECAR_SNMPTRAPD: "1"}, processes: {default: 1}}
evidence: ["librenms/docker: rootfs/etc/cont-init.d"]
