mock_data "aws_availability_zones" {
  defaults = { names = ["us-east-2a", "us-east-2b", "us-east-2c", "us-east-2d", "us-east-2e"] }
}

mock_data "aws_ec2_instance_type_offerings" {
  defaults = { locations = ["us-east-2e", "us-east-2d", "us-east-2c", "us-east-2a", "us-east-2-local-1a"] }
}

mock_data "aws_ec2_instance_type" {
  defaults = { hypervisor = "nitro", instance_disks = [{ count = 2, size = 468, type = "ssd" }] }
}

mock_data "aws_subnet" {
  defaults = { availability_zone = "us-east-2b", vpc_id = "vpc-given" }
}

mock_resource "aws_instance" {
  defaults = {
    private_ip       = "10.77.0.4"
    public_ip        = "192.0.2.1"
    ebs_block_device = { volume_id = "vol-0abc" }
  }
}
