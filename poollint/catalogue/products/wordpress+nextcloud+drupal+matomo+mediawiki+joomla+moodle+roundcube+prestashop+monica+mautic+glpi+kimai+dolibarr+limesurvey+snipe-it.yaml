# PHP keeps no pool: each of the web server's workers connects for the request that it serves.
name: PHP
images: [wordpress, nextcloud, drupal, matomo, mediawiki, joomla, bitnami*/moodle,
  roundcube/roundcubemail, prestashop/prestashop, monica, mautic/mautic, glpi/glpi,
  kimai/kimai2, dolibarr/dolibarr, martialblog/limesurvey, snipe/snipe-it]
files: [/usr/local/etc/php-fpm.d/*.conf, /etc/apache2/*.conf]
size: {default: 1}
processes: {read: &apache ["file:MaxRequestWorkers", "file:MaxClients"], default: 150}
assumed: all of PHP's workers can be busy at once, with one connection each
roles:
  # An official image's name under another owner, who is no mirror, may hold any web server.
  # So may one with a word added to it.
  - when:
      image: '(?:^|/)(?![\w-]*(?:library|docker|mirror|proxy|cache))[\w-]+/(?:wordpress|nextcloud|drupal|matomo|mediawiki|joomla|monica)$|-[^/]*$'
      tag: '^(?!.*apache)'
    processes: {read: *apache, assumed: "its image is someone's own build, which sets how many workers it has"}
  - {when: {tag: fpm}, processes: &fpm {read: ["file:www.pm.max_children"], default: 5}}
  - {when: {command: php-fpm}, processes: *fpm}
  - {when: {mounts: php-fpm, tag: '^(?!.*apache)'}, processes: *fpm}
  - {when: {ports: '^9000$', tag: '^(?!.*apache)'}, processes: *fpm}
  - {when: {image: kimai, tag: '^(?:latest)?$'}, processes: *fpm}
  - {when: {image: snipe/snipe-it$}, processes: {read: *apache, default: 150}}
  - {when: {image: snipe-it, tag: alpine}, processes: {read: *apache, assumed: "its workers follow Alpine's settings for Apache"}}
  - {when: {image: bitnami}, processes: {default: 256}}
  - {when: {image: linuxserver}, processes: {assumed: "its workers are set in a file on its volume"}}
  - {when: {command: '^(?:\S*/)?(?:php|wp|occ|drush) |cron\.|queue\.'}, processes: {default: 1}}
  - {when: {tag: '^cli'}, processes: {default: 1}}
  - when: {image: wordpress$}
    address:
      engine: [=mysql]
      host: [WORDPRESS_DB_HOST, WORDPRESS_DATABASE_HOST, MARIADB_HOST]
      port: [WORDPRESS_DATABASE_PORT_NUMBER, MARIADB_PORT_NUMBER]
      database: [WORDPRESS_DB_NAME, WORDPRESS_DATABASE_NAME, =wordpress]
      user: [WORDPRESS_DB_USER, WORDPRESS_DATABASE_USER]
  - {when: {image: matomo$}, address: {engine: [MATOMO_DATABASE_ADAPTER, =mysql]}}
  - when: {image: dolibarr$}
    address: {engine: [DOLI_DB_TYPE, =mysql], host: [DOLI_DB_HOST, =mysql], port: [DOLI_DB_HOST_PORT], database: [DOLI_DB_NAME, =dolidb]}
  - {when: {image: limesurvey$}, address: {engine: [DB_TYPE, =mysql], host: [DB_HOST, =mysql], port: [DB_PORT], database: [DB_NAME, =limesurvey]}}
  - {when: {DOCKER_MAUTIC_ROLE: cron}, processes: {default: 1}}
  - {when: {DOCKER_MAUTIC_ROLE: worker}, processes: {default: 6}}
  - when: {image: roundcube}
    address: {engine: [ROUNDCUBEMAIL_DB_TYPE, =sqlite], host: [ROUNDCUBEMAIL_DB_HOST], database: [ROUNDCUBEMAIL_DB_NAME]}
  - {when: {SQLITE_DATABASE: .}, kind: none}
evidence:
  - "docker-library/php: Dockerfile-linux.template; Debian's apache2 2.4: mpm_prefork.conf; PHP's www.conf"
  - "docker-library/wordpress, docker-library/drupal, nextcloud/docker, matomo-org/docker,
    wikimedia/mediawiki-docker and joomla-docker/docker-joomla: their Dockerfiles leave both limits"
  - "roundcube/roundcubemail-docker, PrestaShop/docker, monicahq/docker, mautic/docker-mautic and
    glpi-project/docker-images: each builds on docker-library/php and leaves both limits"
  - "kimai/kimai, Dolibarr/dolibarr-docker and martialblog/docker-limesurvey: likewise"
  - "snipe/snipe-it: its Dockerfile installs Ubuntu's apache2 and leaves its limit"
  - "Bitnami's scripts for Apache leave prefork its built-in limit"
