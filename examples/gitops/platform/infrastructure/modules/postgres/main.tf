variable "name" {}
variable "max_connections" {}

resource "aws_db_parameter_group" "this" {
  name   = var.name
  family = "postgres17"

  parameter {
    name         = "max_connections"
    value        = var.max_connections
    apply_method = "pending-reboot"
  }
}

resource "aws_db_instance" "this" {
  identifier           = var.name
  engine               = "postgres"
  engine_version       = "17.4"
  instance_class       = "db.r6g.xlarge"
  parameter_group_name = aws_db_parameter_group.this.name
}
