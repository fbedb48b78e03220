package simulator

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

type customerGateway struct {
	record
	owner
	name     string
	settings tunnelFields
}

func (g *customerGateway) String() string {
	return fmt.Sprintf(`Site2SiteCustomerGateway {"id":%d,"name":%q,"uuid":%q}`, g.Num, g.name, g.ID)
}

func (g *customerGateway) ranges() []netip.Prefix {
	return each(strings.Split(g.settings.CIDRList, ","), netip.MustParsePrefix)
}

// tunnelFields are what the replies of a customer gateway and of its connections both hold.
type tunnelFields struct {
	Gateway          string `json:"gateway"`
	CIDRList         string `json:"cidrlist"`
	Key              string `json:"ipsecpsk"`
	IKEPolicy        string `json:"ikepolicy"`
	ESPPolicy        string `json:"esppolicy"`
	IKELifetime      int64  `json:"ikelifetime"`
	ESPLifetime      int64  `json:"esplifetime"`
	DPD              bool   `json:"dpd"`
	ForceEncap       bool   `json:"forceencap"`
	SplitConnections bool   `json:"splitconnections"`
	IKEVersion       string `json:"ikeversion"`
}

type customerGatewayReply struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	HasAnnotations bool   `json:"hasannotations"`
	tunnelFields
	ownerFields
}

func (g *customerGateway) reply() customerGatewayReply {
	return customerGatewayReply{ID: g.ID, Name: g.name, tunnelFields: g.settings, ownerFields: g.ownerFields()}
}

type customerGatewayParams struct {
	Gateway, CIDRList, IPsecPSK, IKEPolicy, ESPPolicy string `param:",required"`
	Name, IKEVersion                                  *string
	IKELifetime, ESPLifetime                          *int64
	DPD, ForceEncap, SplitConnections                 bool
}

const (
	cipherAndHash = `(3des|aes128|aes192|aes256)-(md5|sha1|sha256|sha384|sha512)`
	keyGroup      = `;(modp(1024|1536|2048|3072|4096|6144|8192|1024s160|2048s224|2048s256)|curve25519)`
)

var (
	ikePolicyForm = regexp.MustCompile(`^(` + cipherAndHash + keyGroup + `(,|$))+$`)
	espPolicyForm = regexp.MustCompile(`^(` + cipherAndHash + `(` + keyGroup + `)?(,|$))+$`)
)

// apply gives the gateway the settings. All that is left out goes back to its default, except the IKE version.
func (p customerGatewayParams) apply(c *call, g *customerGateway) error {
	ranges, err := c.remoteRanges(p.CIDRList)
	name := valueOr(p.Name, "VPN-"+p.Gateway)
	settings := tunnelFields{
		Gateway: p.Gateway, CIDRList: joined(ranges, netip.Prefix.String), Key: p.IPsecPSK,
		IKEPolicy: p.IKEPolicy, ESPPolicy: p.ESPPolicy,
		IKELifetime: valueOr(p.IKELifetime, 86400), ESPLifetime: valueOr(p.ESPLifetime, 3600),
		DPD: p.DPD, ForceEncap: p.ForceEncap, SplitConnections: p.SplitConnections,
		IKEVersion: valueOr(p.IKEVersion, cmp.Or(g.settings.IKEVersion, "ike")),
	}
	twin := first(c, func(o *customerGateway) bool { return o != g && o.owner == g.owner && sameName(o.name, name) })
	switch {
	case checkNetworkDomain(&p.Gateway) != nil:
		return invalid("The customer gateway ip/Domain %s is invalid!", p.Gateway)
	case err != nil:
		return err
	case !ikePolicyForm.MatchString(p.IKEPolicy):
		return invalid("The customer gateway IKE policy %s is invalid!  Verify the required Diffie Hellman (DH) "+
			"group is specified.", p.IKEPolicy)
	case !espPolicyForm.MatchString(p.ESPPolicy):
		return invalid("The customer gateway ESP policy %s is invalid!", p.ESPPolicy)
	case settings.IKELifetime > 86400:
		return invalid("The IKE lifetime %d of vpn connection is invalid!", settings.IKELifetime)
	case settings.ESPLifetime > 86400:
		return invalid("The ESP lifetime %d of vpn connection is invalid!", settings.ESPLifetime)
	case twin != nil:
		return invalid("The customer gateway with name %s already exists!", name)
	}
	g.name, g.settings = name, settings
	return nil
}

func (s *Server) remoteRanges(list string) (ranges []netip.Prefix, err error) {
	for item := range strings.SplitSeq(list, ",") {
		prefix, _ := netip.ParsePrefix(item)
		if !prefix.Addr().Is4() {
			return nil, invalid("The customer gateway peer cidr list %s contains an invalid cidr!", list)
		}
		if at := slices.IndexFunc(ranges, prefix.Overlaps); at >= 0 {
			return nil, invalid("The subnet of customer gateway %s is overlapped with another subnet %s of customer "+
				"gateway!", ranges[at], prefix)
		}
		ranges = append(ranges, prefix.Masked())
	}
	if limit := s.settingInt("site2site.vpn.customergateway.subnets.limit"); int64(len(ranges)) > limit {
		return nil, invalid("Too many subnets of customer gateway! The limit is %d", limit)
	}
	return ranges, nil
}

func createCustomerGateway(c *call, p struct {
	ownerParams
	customerGatewayParams
}) (work, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return work{}, err
	}
	g := &customerGateway{owner: o}
	if err := p.apply(c, g); err != nil {
		return work{}, err
	}
	insert(c, g)
	return work{ID: g.ID, Run: func() (reply, error) { return one("vpncustomergateway", g.reply()), nil }}, nil
}

func listCustomerGateways(c *call, p struct {
	scopeParams
	ID      *customerGateway
	Keyword string
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(g *customerGateway) bool { return visible(g.account) && keyword(g.name) })
	slices.Reverse(rows)
	return page(c, "vpncustomergateway", rows, (*customerGateway).reply), nil
}

func (c *call) checkCustomerGateway(g *customerGateway) error {
	return c.checkOwned(g, "Unable to find specified Site to Site VPN customer gateway %d !")
}

// updateCustomerGateway does not compare the new ranges with the connected VPCs, and succeeds even if a connection
// does not start again.
func updateCustomerGateway(c *call, p struct {
	Customer *customerGateway `param:"id,required"`
	customerGatewayParams
}) (reply, error) {
	g := p.Customer
	if err := c.checkCustomerGateway(g); err != nil {
		return reply{}, err
	}
	if err := p.apply(c, g); err != nil {
		return reply{}, err
	}
	for _, link := range where(c, func(link *vpnConnection) bool { return link.customer == g }) {
		if link.state != tunnelPending {
			_ = c.startTunnel(link)
		}
	}
	return one("vpncustomergateway", g.reply()), nil
}

func deleteCustomerGateway(c *call, p struct {
	Customer *customerGateway `param:"id,required"`
}) (reply, error) {
	g := p.Customer
	if err := c.checkCustomerGateway(g); err != nil {
		return reply{}, err
	}
	if first(c, func(link *vpnConnection) bool { return link.customer == g }) != nil {
		return reply{}, invalid("Unable to delete VPN customer gateway %s because there is still related VPN "+
			"connections!", g)
	}
	g.Removed = true
	return success, nil
}
