resource "aws_instance" "jump" {
  ami                    = var.image_id
  instance_type          = "t3.micro"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.bastion.id]
}

resource "aws_instance" "gateway" {
  ami                    = var.image_id
  instance_type          = "c6i.large"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.vpn.id]
}

resource "aws_instance" "manifests" {
  ami                    = var.image_id
  instance_type          = "t3.small"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.file_drop.id]
}

resource "aws_instance" "turn" {
  count = local.production ? 0 : 1

  ami                    = var.image_id
  instance_type          = "c6in.large"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.media_relay.id]
}

resource "aws_instance" "shop" {
  count = 4

  ami                    = var.image_id
  instance_type          = "m6i.large"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.storefront.id]
}

resource "aws_instance" "orders" {
  count = 3

  ami                    = var.image_id
  instance_type          = "m6i.xlarge"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.orders_api.id, aws_security_group.orders_worker.id]
}

resource "aws_instance" "admin" {
  ami                    = var.image_id
  instance_type          = "t3.large"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.backoffice.id]
}

resource "aws_instance" "reports" {
  ami                    = var.image_id
  instance_type          = "r6i.large"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.reporting.id, aws_security_group.migrations.id]
}

resource "aws_instance" "search" {
  count = 3

  ami                    = var.image_id
  instance_type          = "r6i.xlarge"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.search.id]
}

resource "aws_instance" "mail" {
  ami                    = var.image_id
  instance_type          = "t3.small"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.mailer.id]
}

resource "aws_instance" "metrics" {
  ami                    = var.image_id
  instance_type          = "m6i.large"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.monitoring.id]
}

resource "aws_instance" "builds" {
  count = 2

  ami                    = var.image_id
  instance_type          = "c6i.2xlarge"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.ci_runner.id]
}

resource "aws_instance" "swarm" {
  count = local.production ? 0 : 6

  ami                    = var.image_id
  instance_type          = "c6i.xlarge"
  subnet_id              = var.subnet_ids[0]
  vpc_security_group_ids = [aws_security_group.load_test.id]
}
