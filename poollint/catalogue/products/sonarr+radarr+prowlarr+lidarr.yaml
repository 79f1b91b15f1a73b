name: Sonarr, Radarr, Lidarr and Prowlarr
images: [sonarr, radarr, prowlarr, lidarr]
address:
  engine: [=sqlite]
  host:
    [SONARR__POSTGRES__HOST, RADARR__POSTGRES__HOST, PROWLARR__POSTGRES__HOST, LIDARR__POSTGRES__HOST,
     Sonarr__Postgres__Host, Radarr__Postgres__Host, Prowlarr__Postgres__Host, Lidarr__Postgres__Host]
  database:
    [SONARR__POSTGRES__MAINDB, RADARR__POSTGRES__MAINDB, PROWLARR__POSTGRES__MAINDB, LIDARR__POSTGRES__MAINDB,
     Sonarr__Postgres__MainDb, Radarr__Postgres__MainDb, Prowlarr__Postgres__MainDb, Lidarr__Postgres__MainDb]
size: {default: 100}
assumed: it fills its main database's pool, at Npgsql's default, and not that of its log
evidence: ["Sonarr/Sonarr 4, Radarr/Radarr 6, Lidarr/Lidarr and Prowlarr/Prowlarr 2: ConnectionStringFactory.cs, PostgresOptions.cs"]
