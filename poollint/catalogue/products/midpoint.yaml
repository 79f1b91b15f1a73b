name: midPoint
images: [evolveum/midpoint]
address:
  url: [MP_SET_midpoint_repository_jdbcUrl, -Dmidpoint.repository.jdbcUrl]
  engine: [MP_SET_midpoint_repository_database, =h2]
  user: [MP_SET_midpoint_repository_jdbcUsername, -Dmidpoint.repository.jdbcUsername]
size:
  read: [MP_SET_midpoint_repository_maxPoolSize, -Dmidpoint.repository.maxPoolSize]
  default: 40
  assumed: config.xml chooses the native repository, and leaves its maxPoolSize
roles:
  - {when: {mounts: 'config\.xml'}, address: {engine: [=postgresql]}}
  - {when: {command: init-native}, kind: none}
  - {when: {command: 'ninja\.sh'}, kind: migration}
evidence: ["Evolveum/midpoint 4.4 and later: SqaleRepositoryConfiguration.java, TaskManagerConfiguration.java, midpoint.sh"]
