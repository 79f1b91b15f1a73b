terraform {
  source = "../../../modules/postgres"
}

inputs = {
  name            = "larkspur-prod"
  max_connections = 1000
}
