# Its address has no scheme, so it is not read.
name: Nakama
images: [heroiclabs/nakama]
files: [--config]
size: {read: [--database.max_open_conns, "file:database.max_open_conns"], default: 100, zero: unlimited}
roles:
  - {when: {command: '\bmigrate\b'}, kind: migration}
evidence: ["heroiclabs/nakama 3.40 and its history: server/config.go, server/db.go"]
