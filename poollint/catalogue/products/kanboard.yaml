# PHP keeps no pool: each worker connects for the request that it serves.
name: Kanboard
images: [kanboard/kanboard]
address:
  url: [DATABASE_URL]
  engine: [DB_DRIVER, =sqlite]
  host: [DB_HOSTNAME]
  port: [DB_PORT]
  database: [DB_NAME, =kanboard]
  user: [DB_USERNAME]
size: {default: 1}
processes: {default: 20}
assumed: all of PHP's workers can be busy at once, with one connection each
evidence: ["kanboard/kanboard 1.2: docker/etc/php84/php-fpm.conf, app/constants.php"]
