package address_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccPortableAddress(t *testing.T) {
	cloud, number := acctest.New(t), rand.IntN(250) //nolint:gosec // Only has to differ between runs.
	subnet := fmt.Sprintf("198.18.%d.", number)
	portable := cloud.Make("createPortableIpRange", "portableiprange", api.Params{
		"regionid": "1", "startip": subnet + "10", "endip": subnet + "11", "gateway": subnet + "1",
		"netmask": "255.255.255.0", "vlan": strconv.Itoa(3500 + number),
	})
	cloud.Later("deletePortableIpRange", api.Params{"id": portable.ID()})
	s, other := newSite(t, cloud, nil), newSite(t, cloud, nil)
	const config = `
resource "cloudstack_ipaddress" "ip" {
  network_id  = NETWORK
  is_portable = true
}
resource "cloudstack_static_nat" "nat" {
  ip_address_id      = cloudstack_ipaddress.ip.id
  virtual_machine_id = %q
}
%s`
	w := s.Workdir(s.config(config, s.a, fmt.Sprintf(`
resource "cloudstack_ipaddress" "chosen" {
  network_id  = %q
  is_portable = true
  ip_address  = "%s11"
}`, s.network, subnet)))
	assert.Contains(t, w.ApplyFails(), "CloudStack takes the first free one. Remove ip_address")
	id := w.ID("cloudstack_ipaddress.ip")
	s.Check(s.address(id),
		acctest.Attributes{"isportable": "true", "associatednetworkid": s.network, "virtualmachineid": s.a})

	w.Write(s.config(config, other.a, "")).Apply()
	s.Check(s.address(id), acctest.Attributes{"associatednetworkid": other.network, "virtualmachineid": other.a})
	w.Destroy()
	assert.Empty(t, s.List("listPublicIpAddresses", "publicipaddress", api.Params{"id": id}))
}
