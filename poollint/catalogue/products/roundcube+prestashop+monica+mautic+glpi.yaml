# PHP keeps no pool: each of the web server's workers connects for the request that it serves.
name: Roundcube, PrestaShop, Monica, Mautic and GLPI
images: [roundcube/roundcubemail, prestashop/prestashop, monica, mautic/mautic, glpi/glpi]
files: [/usr/local/etc/php-fpm.d/*.conf, /etc/apache2/*.conf]
size: {default: 1}
processes: {read: ["file:MaxRequestWorkers"], default: 150}
assumed: all of PHP's workers can be busy at once, with one connection each
roles:
  - {when: {tag: fpm}, processes: {read: ["file:www.pm.max_children"], default: 5}}
  - {when: {command: '^(?:\S*/)?php |cron\.|queue\.'}, processes: {default: 1}}
  - {when: {DOCKER_MAUTIC_ROLE: cron}, processes: {default: 1}}
  - {when: {DOCKER_MAUTIC_ROLE: worker}, processes: {default: 6}}
  - when: {image: roundcube}
    address: {engine: [ROUNDCUBEMAIL_DB_TYPE, =sqlite], host: [ROUNDCUBEMAIL_DB_HOST], database: [ROUNDCUBEMAIL_DB_NAME]}
evidence:
  - "roundcube/roundcubemail-docker, PrestaShop/docker, monicahq/docker, mautic/docker-mautic and
    glpi-project/docker-images: each builds on docker-library/php and leaves both limits"
