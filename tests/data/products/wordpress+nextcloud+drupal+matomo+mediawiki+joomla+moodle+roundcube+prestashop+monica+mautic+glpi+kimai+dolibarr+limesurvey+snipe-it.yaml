- {image: "wordpress:6.8", env: &wp {WORDPRESS_DB_HOST: "db:3306"}, pools: [db/wordpress 150~]}
- {image: "wordpress:6.8-php8.3-fpm-alpine", env: *wp, pools: [db/wordpress 5~]}
- {image: "wordpress:cli", env: *wp, pools: [db/wordpress 1~]}
- image: wordpress:6.8-apache
  env: *wp
  files:
    /etc/apache2/mods-enabled/mpm_prefork.conf: "<IfModule mpm_prefork_module>\r\n\t# MaxRequestWorkers 9\r\n\tMaxRequestWorkers\t 40\r\n</IfModule>\r\n"
  pools: [db/wordpress 40~]
- {image: bitnamilegacy/wordpress, env: {MARIADB_HOST: db, WORDPRESS_DATABASE_NAME: blog}, pools: [db/blog 256~]}
- image: nextcloud:31-fpm
  env: &cloud {POSTGRES_HOST: pg, POSTGRES_DB: cloud}
  files:
    /usr/local/etc/php-fpm.d/www.conf: "[www]\npm.max_children = 10"
    /usr/local/etc/php-fpm.d/zz-tuning.conf: "[www]\npm.max_children = 60"
  pools: [pg/cloud 60~]
- {image: "nextcloud:31", command: [/cron.sh], env: *cloud, pools: [pg/cloud 1~]}
- {image: "nextcloud:31", env: {SQLITE_DATABASE: cloud}}
- {image: lscr.io/linuxserver/nextcloud, env: *cloud, pools: ["pg/cloud ?"]}
- {image: matomo, env: {MATOMO_DATABASE_HOST: db, MATOMO_DATABASE_DBNAME: stats}, pools: [db/stats 150~]}
- {image: joomla, env: {JOOMLA_DB_HOST: db, JOOMLA_DB_NAME: site}, pools: [db/site 150~]}
- {image: "drupal:11", pools: ["?/? 150~"]}
- {image: "acme/nextcloud:29.0.5", env: *cloud, args: [php-fpm], pools: [pg/cloud 5~]}
- {image: "acme/nextcloud:29.0.5", env: *cloud, ports: {9000: php}, pools: [pg/cloud 5~]}
- image: acme/nextcloud:29.0.5
  env: *cloud
  files: {/usr/local/etc/php-fpm.d/zz.conf: "[www]\npm.max_children = 24"}
  pools: [pg/cloud 24~]
- {image: "roundcube/roundcubemail:1.6.11-apache", env: {ROUNDCUBEMAIL_DB_TYPE: pgsql, ROUNDCUBEMAIL_DB_HOST: pg, ROUNDCUBEMAIL_DB_NAME: mail}, pools: [pg/mail 150~]}
- {image: roundcube/roundcubemail, pools: []}
- {image: "monica:fpm", env: {DB_HOST: my, DB_DATABASE: monica}, pools: [my/monica 5~]}
- {image: mautic/mautic, env: {MAUTIC_DB_HOST: my, MAUTIC_DB_DATABASE: mautic, DOCKER_MAUTIC_ROLE: mautic_worker}, pools: [my/mautic 6~]}
- {image: "ghcr.io/acme/mediawiki:1.36", env: &own {DB_HOST: db, DB_NAME: wiki}, pools: ["db/wiki ?"]}
- {image: "acme/acme-mediawiki:1.36", env: *own, pools: ["db/wiki ?"]}
- {image: "mediawiki-custom:1.36", env: *own, pools: ["db/wiki ?"]}
- {image: "acme/acme-mediawiki:1.36-fpm", env: *own, pools: [db/wiki 5~]}
- {image: "acme/acme-mediawiki:1.36-apache", env: *own, pools: [db/wiki 150~]}
- {image: "ghcr.io/acme/mediawiki:1.36-fpm", env: *own, pools: [db/wiki 5~]}
- {image: "registry.example.com/mediawiki:1.36", env: *own, pools: [db/wiki 150~]}
- {image: "registry.example.com/dockerhub/mediawiki:1.36", env: *own, pools: [db/wiki 150~]}
- {image: "kimai/kimai2:apache", env: {DATABASE_URL: "mysql://my/kimai"}, pools: [my/kimai 150~]}
- {image: kimai/kimai2, env: {DATABASE_URL: "mysql://my/kimai"}, pools: [my/kimai 5~]}
- {image: dolibarr/dolibarr, env: {DOLI_DB_HOST: my}, pools: [my/dolidb 150~]}
- {image: "martialblog/limesurvey:6-fpm", env: {DB_HOST: my}, pools: [my/limesurvey 5~]}
- {image: snipe/snipe-it, env: {DB_HOST: my, DB_DATABASE: assets}, pools: [my/assets 150~]}
