name: Blockscout
images: [blockscout/blockscout]
address: {url: [DATABASE_URL]}
size: {read: [POOL_SIZE], default: 50, assumed: this release of Blockscout has the default of 50}
no_more: Blockscout opens no pools for accounts, events or its chain's type
roles:
  - {when: {command: 'create_and_migrate\(\)\W*$'}, kind: migration}
also:
  - name: API
    address: {url: [DATABASE_READ_ONLY_API_URL, DATABASE_URL]}
    size: {read: [POOL_SIZE_API], default: 50, assumed: this release of Blockscout has the default of 50}
evidence: ["blockscout/blockscout 11.2: config/runtime/prod.exs, explorer/repo/config_helper.ex"]
