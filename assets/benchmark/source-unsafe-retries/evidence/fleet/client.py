"""One method for each call of the fleet API."""

import functools
import time
import uuid
from urllib.parse import urlencode

from .transport import CAREFUL, INTERACTIVE, ONCE, PATIENT, STANDARD, Timeout

SIZES = ("small", "medium", "large", "xlarge")


def retrying(times):
    """Call a method up to `times` times, for as long as it times out."""

    def decorate(method):
        @functools.wraps(method)
        def wrapper(*args, **kwargs):
            for attempt in range(1, times + 1):
                try:
                    return method(*args, **kwargs)
                except Timeout:
                    if attempt == times:
                        raise

        return wrapper

    return decorate


class Client:
    def __init__(self, transport):
        self._transport = transport
        self._auth_policy = INTERACTIVE

    # Servers

    def list_servers(self, zone=None, state=None):
        """Yield the servers, optionally by zone or state."""
        filters = {"zone": zone, "state": state}
        return self._pages("/servers", filters)

    def get_server(self, server_id):
        """Return one server."""
        return self._get(f"/servers/{server_id}")

    def create_server(self, name, size="medium", zone="a", image="base"):
        """Start a server and return it."""
        if size not in SIZES:
            raise ValueError(f"unknown size {size!r}")
        body = {
            "name": name,
            "size": size,
            "zone": zone,
            "image": image,
        }
        return self._create("/servers", body, policy=PATIENT)

    def reboot_server(self, server_id, hard=False):
        """Restart a server. A hard restart cuts its power."""
        body = {"mode": "hard" if hard else "soft"}
        return self._action(f"/servers/{server_id}/reboot", body)

    def resize_server(self, server_id, size="large"):
        """Move a server to another size."""
        if size not in SIZES:
            raise ValueError(f"unknown size {size!r}")
        return self._put(f"/servers/{server_id}/size", {"size": size})

    def open_console(self, server_id):
        """Return a short-lived console address."""
        reply = self._post(f"/servers/{server_id}/console", {}, policy=INTERACTIVE)
        return reply["url"]

    def delete_server(self, server_id):
        """Destroy a server, but not its volumes."""
        return self._transport.request("DELETE", f"/servers/{server_id}")

    # Volumes

    def list_volumes(self, zone=None, server=None):
        """Yield the volumes, optionally by zone or server."""
        filters = {"zone": zone, "server": server}
        return self._pages("/volumes", filters)

    def get_volume(self, volume_id):
        """Return one volume."""
        return self._get(f"/volumes/{volume_id}")

    def create_volume(self, name, size_gb=100, encrypted=True):
        """Create an empty volume."""
        if not 1 <= size_gb <= 16_000:
            raise ValueError("size_gb must be from 1 to 16000")
        body = {"name": name, "size_gb": size_gb, "encrypted": encrypted}
        return self._create("/volumes", body)

    def grow_volume(self, volume_id, extra_gb=50):
        """Add space to a volume."""
        path = f"/volumes/{volume_id}/grow"
        # return self._create(path, {"extra_gb": extra_gb})
        return self._post(path, {"extra_gb": extra_gb}, policy=CAREFUL)

    def attach_volume(self, volume_id, server_id):
        """Attach a volume to a server in its zone."""
        body = {"server": server_id}
        return self._put(f"/volumes/{volume_id}/attachment", body, policy=PATIENT)

    def delete_volume(self, volume_id):
        """Destroy a volume that is not attached."""
        return self._transport.request("DELETE", f"/volumes/{volume_id}")

    # Snapshots

    def list_snapshots(self, volume=None):
        """Yield the snapshots, optionally by volume."""
        filters = {"volume": volume}
        return self._pages("/snapshots", filters)

    def get_snapshot(self, snapshot_id):
        """Return one snapshot."""
        return self._get(f"/snapshots/{snapshot_id}")

    @retrying(times=3)
    def create_snapshot(self, volume_id, label="manual"):
        """Take a snapshot. Safe to retry."""
        body = {"volume": volume_id, "label": label}
        return self._create("/snapshots", body)

    @retrying(times=4)
    def copy_snapshot(self, snapshot_id, region="eu-north"):
        """Copy a snapshot to another region."""
        key = f"copy-{snapshot_id}-{region}"
        path = f"/snapshots/{snapshot_id}/copies"
        return self._post(path, {"region": region}, key=key)

    def restore_snapshot(self, snapshot_id, name="restored"):
        """Make a new volume from a snapshot."""
        snapshot = self.get_snapshot(snapshot_id)
        if snapshot["state"] != "ready":
            raise ValueError("the snapshot is not ready")
        return self._create("/volumes", {"name": name, "snapshot": snapshot_id})

    def delete_snapshot(self, snapshot_id):
        """Destroy a snapshot."""
        return self._transport.request("DELETE", f"/snapshots/{snapshot_id}")

    # Addresses

    def list_addresses(self, zone=None):
        """Yield the addresses, optionally by zone."""
        filters = {"zone": zone}
        return self._pages("/addresses", filters)

    def get_address(self, address_id):
        """Return one address."""
        return self._get(f"/addresses/{address_id}")

    def reserve_address(self, zone, request_id=None):
        """Reserve a public address, which is billed until it is released."""
        return self._post("/addresses", {"zone": zone}, key=request_id, policy=STANDARD)

    def assign_address(self, address_id, server_id):
        """Point an address at a server."""
        return self._put(f"/addresses/{address_id}/target", {"server": server_id})

    def delete_address(self, address_id):
        """Release an address."""
        return self._transport.request("DELETE", f"/addresses/{address_id}")

    # Name records

    def list_records(self, domain=None, kind=None):
        """Yield the records, optionally by domain or kind."""
        filters = {"domain": domain, "kind": kind}
        return self._pages("/records", filters)

    def get_record(self, record_id):
        """Return one record."""
        return self._get(f"/records/{record_id}")

    def set_record(self, name, value, kind="A", ttl=300):
        """Create or replace a record."""
        body = {
            "kind": kind,
            "value": value,
            "ttl": max(ttl, 30),
        }
        return self._put(f"/records/{name}", body)

    def purge_resolvers(self, domain):
        """Drop a domain from the caches of the resolvers."""
        return self._post("/resolvers/purge", {"domain": domain})

    def delete_record(self, record_id):
        """Remove a record."""
        return self._transport.request("DELETE", f"/records/{record_id}")

    # Certificates

    def list_certificates(self, domain=None):
        """Yield the certificates, optionally by domain."""
        filters = {"domain": domain}
        return self._pages("/certificates", filters)

    def get_certificate(self, certificate_id):
        """Return one certificate."""
        return self._get(f"/certificates/{certificate_id}")

    def order_certificate(self, domain, alternates=()):
        """Order a certificate. Orders count against a weekly quota."""
        names = sorted({domain, *alternates})
        headers = {"X-Request-Id": str(uuid.uuid4())}
        return self._transport.request(
            "POST",
            "/certificates",
            body={"names": names},
            headers=headers,
            policy=PATIENT,
        )

    def revoke_certificate(self, certificate_id, reason="superseded"):
        """Revoke a certificate for good."""
        path = f"/certificates/{certificate_id}/revocation"
        return self._put(path, {"reason": reason}, policy=CAREFUL)

    # Load balancers

    def list_balancers(self, zone=None):
        """Yield the balancers, optionally by zone."""
        filters = {"zone": zone}
        return self._pages("/balancers", filters)

    def get_balancer(self, balancer_id):
        """Return one balancer."""
        return self._get(f"/balancers/{balancer_id}")

    def create_balancer(self, name, port=443):
        """Create a load balancer with one listener."""
        key = str(uuid.uuid4())
        body = {"name": name, "listeners": [{"port": port}]}
        for last in (False, False, True):
            try:
                return self._post("/balancers", body, key=key)
            except Timeout:
                if last:
                    raise

    def add_backend(self, balancer_id, server_id, weight=100):
        """Send traffic to a server."""
        path = f"/balancers/{balancer_id}/backends/{server_id}"
        return self._put(path, {"weight": weight})

    def drain_backend(self, balancer_id, server_id):
        """Stop sending new connections to a server."""
        return self.add_backend(balancer_id, server_id, weight=0)

    def delete_balancer(self, balancer_id):
        """Destroy a load balancer."""
        return self._transport.request("DELETE", f"/balancers/{balancer_id}")

    # Firewalls

    def list_firewalls(self, server=None):
        """Yield the firewalls, optionally by server."""
        filters = {"server": server}
        return self._pages("/firewalls", filters)

    def get_firewall(self, firewall_id):
        """Return one firewall."""
        return self._get(f"/firewalls/{firewall_id}")

    def replace_rules(self, firewall_id, rules=()):
        """Replace every rule at once."""
        numbered = [
            {**rule, "priority": (index + 1) * 10}
            for index, rule in enumerate(rules)
        ]
        return self._put(f"/firewalls/{firewall_id}/rules", {"rules": numbered})

    # @retrying(times=3)
    def append_rule(self, firewall_id, cidr, port=443):
        """Add one rule after the others."""
        body = {"cidr": cidr, "port": port}
        return self._post(f"/firewalls/{firewall_id}/rules", body)

    # Databases

    def list_databases(self, engine=None, state=None):
        """Yield the databases, optionally by engine or state."""
        filters = {"engine": engine, "state": state}
        return self._pages("/databases", filters)

    def get_database(self, database_id):
        """Return one database."""
        return self._get(f"/databases/{database_id}")

    def create_database(self, name, engine="postgres", replicas=1):
        """Create a managed database."""
        body = {
            "name": name,
            "engine": engine,
            "replicas": replicas,
            "backups": {"keep_days": 14},
        }
        return self._create("/databases", body, policy=PATIENT)

    def fail_over(self, database_id):
        """Swap the primary and its replica."""
        return self._action(f"/databases/{database_id}/failover", {}, policy=None)

    @retrying(times=1)
    def rotate_password(self, database_id):
        """Set a new password, and end the old one."""
        reply = self._action(f"/databases/{database_id}/password", {}, policy=ONCE)
        return reply["secret_ref"]

    def delete_database(self, database_id):
        """Destroy a database after a last backup."""
        return self._transport.request("DELETE", f"/databases/{database_id}")

    # Jobs

    def list_jobs(self, queue=None, state=None):
        """Yield the jobs, optionally by queue or state."""
        filters = {"queue": queue, "state": state}
        return self._pages("/jobs", filters)

    def get_job(self, job_id):
        """Return one job."""
        return self._get(f"/jobs/{job_id}")

    def submit_job(self, command, queue="default"):
        """Queue a command on the batch servers."""
        body = {"command": command, "queue": queue}
        return self._create("/jobs", body, policy=STANDARD)

    def rerun_job(self, job_id):
        """Queue a finished job again."""
        job = self.get_job(job_id)
        return self.submit_job(job["command"], queue=job["queue"])

    def cancel_job(self, job_id):
        """Stop a job, whether it has started or not."""
        return self._put(f"/jobs/{job_id}/state", {"state": "cancelled"})

    def wait_for_job(self, job_id, polls=120):
        """Return a job once it has ended."""
        for _ in range(polls):
            job = self.get_job(job_id)
            if job["state"] not in ("queued", "running"):
                return job
            time.sleep(5)
        raise Timeout(f"job {job_id} has not ended")

    # Access

    def list_tokens(self, owner=None):
        """Yield the tokens, optionally by owner."""
        filters = {"owner": owner}
        return self._pages("/tokens", filters)

    def get_token(self, token_id):
        """Return one token."""
        return self._get(f"/tokens/{token_id}")

    def issue_token(self, owner, scopes=("read",), hours=8):
        """Issue an API token."""
        body = {"owner": owner, "scopes": list(scopes), "hours": hours}
        return self._post("/tokens", body, policy=self._auth_policy)

    def delete_token(self, token_id):
        """Revoke a token."""
        return self._transport.request("DELETE", f"/tokens/{token_id}")

    # Images

    def list_images(self, family=None):
        """Yield the images, optionally by family."""
        filters = {"family": family}
        return self._pages("/images", filters)

    def get_image(self, image_id):
        """Return one image."""
        return self._get(f"/images/{image_id}")

    def capture_image(self, server_id, family="base"):
        """Make a boot image from a stopped server."""
        body = {"server": server_id, "family": family}
        return self._action("/images", body, key=f"image-{server_id}-{time.time()}")

    def delete_image(self, image_id):
        """Destroy an image that no server uses."""
        return self._transport.request("DELETE", f"/images/{image_id}")

    # Networks

    def list_networks(self, zone=None):
        """Yield the networks, optionally by zone."""
        filters = {"zone": zone}
        return self._pages("/networks", filters)

    def get_network(self, network_id):
        """Return one network."""
        return self._get(f"/networks/{network_id}")

    def create_network(self, name, cidr="10.60.0.0/16"):
        """Create a private network."""
        body = {"name": name, "cidr": cidr}
        return self._create("/networks", body, policy=CAREFUL)

    def peer_networks(self, network_id, other_id):
        """Route traffic between two networks."""
        first, second = sorted((network_id, other_id))
        return self._put(f"/peerings/{first}/{second}", {"state": "active"})

    def delete_network(self, network_id):
        """Destroy a network that has no servers."""
        return self._transport.request("DELETE", f"/networks/{network_id}")

    # Billing

    def list_invoices(self, year=None):
        """Yield the invoices, optionally by year."""
        filters = {"year": year}
        return self._pages("/invoices", filters)

    def get_invoice(self, invoice_id):
        """Return one invoice."""
        return self._get(f"/invoices/{invoice_id}")

    def set_budget(self, project, amount=1000):
        """Set the monthly amount at which owners are warned."""
        return self._put(f"/projects/{project}/budget", {"amount": amount})

    def buy_reservation(self, size, months=12):
        """Commit to a size for a term."""
        if months not in (12, 36):
            raise ValueError("a term is 12 or 36 months")
        return self._create("/reservations", {"size": size, "months": months})

    # Plumbing

    def _get(self, path):
        return self._transport.request("GET", path)

    def _put(self, path, body, policy=None):
        return self._transport.request("PUT", path, body, policy=policy)

    def _post(self, path, body, key=None, policy=None):
        headers = {"Idempotency-Key": key}
        return self._transport.request("POST", path, body, headers, policy)

    def _create(self, path, body, policy=STANDARD):
        return self._post(path, body, key=str(uuid.uuid4()), policy=policy)

    def _action(self, path, body, key=None, policy=STANDARD):
        return self._post(path, body, key=key, policy=policy)

    def _pages(self, path, filters):
        query = {name: value for name, value in filters.items() if value is not None}
        while True:
            page = self._get(f"{path}?{urlencode(query)}")
            yield from page["items"]
            if not page["next"]:
                return
            query["cursor"] = page["next"]
