name: Mattermost
images: [mattermost/mattermost-*-edition]
files: [/mattermost/config/config.json]
unread: [MM_SQLSETTINGS_DATASOURCEREPLICAS]
address: {url: [MM_SQLSETTINGS_DATASOURCE, "file:SqlSettings.DataSource", MM_CONFIG]}
size:
  read: [MM_SQLSETTINGS_MAXOPENCONNS, "file:SqlSettings.MaxOpenConns"]
  default: 100
  before: {"11": 300}
  assumed: the settings that Mattermost has stored leave MaxOpenConns
max_lifetime:
  read: [MM_SQLSETTINGS_CONNMAXLIFETIMEMILLISECONDS, "file:SqlSettings.ConnMaxLifetimeMilliseconds"]
  unit: ms
evidence:
  - "mattermost/mattermost: server/public/model/config.go, pull request 33593"
  - "chart: mattermost/mattermost-helm"
