terraform {
  source = "../../../modules/postgres"
}

inputs = {
  name            = "larkspur-staging"
  max_connections = 600
}
