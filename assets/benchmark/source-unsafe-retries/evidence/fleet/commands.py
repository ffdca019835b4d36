"""What each subcommand of `fleetctl` does."""


def provision(client, name):
    server = client.create_server(name)
    address = client.reserve_address(server["zone"], request_id=f"address-{name}")
    client.assign_address(address["id"], server["id"])
    client.set_record(name, address["ip"])


def expose(client, name):
    balancer = client.create_balancer(name)
    address = client.reserve_address(balancer["zone"])
    client.set_record(name, address["ip"])


def protect(client, volume_id):
    snapshot = client.create_snapshot(volume_id)
    client.copy_snapshot(snapshot["id"])


def recover(client, snapshot_id):
    volume = client.restore_snapshot(snapshot_id)
    server = client.create_server(f"recovery-{snapshot_id}")
    client.attach_volume(volume["id"], server["id"])


def upsize(client, server_id):
    client.resize_server(server_id)
    _settle(client, server_id)


def bake(client, server_id):
    client.capture_image(server_id)
    # _settle(client, server_id)


def drill(client, database_id):
    client.fail_over(database_id)
    client.rotate_password(database_id)


def replay(client, job_id):
    job = client.rerun_job(job_id)
    client.wait_for_job(job["id"])


def _settle(client, server_id):
    client.reboot_server(server_id)
    client.get_server(server_id)


COMMANDS = {
    "provision": provision,
    "expose": expose,
    "backup": protect,
    "restore": recover,
    "resize": upsize,
    "bake": bake,
    "drill": drill,
    "replay": replay,
}
