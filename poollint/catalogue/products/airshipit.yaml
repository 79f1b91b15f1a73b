name: OpenStack
images:
  - airshipit/keystone
  - airshipit/glance
  - airshipit/cinder
  - airshipit/heat
  - airshipit/placement
  - airshipit/neutron
  - airshipit/nova
# Agents and nova-compute mount the same file, and do not use its database.
when: {command: 'apache2|uwsgi|-(?:api|conductor|scheduler|engine|server)\b|cinder-(?:volume|backup)'}
files:
  - /etc/keystone/keystone.conf
  - /etc/glance/glance-api.conf
  - /etc/cinder/cinder.conf
  - /etc/heat/heat.conf
  - /etc/placement/placement.conf
  - /etc/neutron/neutron.conf
  - /etc/nova/nova.conf
address: {url: ["file:database.connection", "file:placement_database.connection"]}
size: {read: ["file:database.max_pool_size", "file:placement_database.max_pool_size"], default: 5, zero: unlimited}
overflow:
  {read: ["file:database.max_overflow", "file:placement_database.max_overflow"], default: 50, negative: unlimited}
assumed: this service runs one worker, which fills one pool
evidence: ["openstack/oslo.db 18: oslo_db/options.py", "openstack/openstack-helm 2026.1, not rendered"]
