package address_test

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccOfficialPublicIPState(t *testing.T) {
	for _, version := range []string{"v0.5.0", "v0.6.0"} {
		t.Run(version, func(t *testing.T) {
			dir := "../../../testdata/official/" + version + "/public-ip"
			r := &rebuilder{site: &site{Cloud: acctest.Simulated(t, simulator.Options{}), t: t}}
			if version == "v0.6.0" {
				r.scope = api.Params{
					"projectid": r.Make("createProject", "project", api.Params{"name": "st-project"}).ID(),
				}
			}
			r.rebuild(acctest.ReadFile(t, dir, "terraform.tfstate"))
			w := r.Official(dir, r.oldNew...)
			r.Sim.ResetRequests()
			// Until a refresh, Terraform itself plans to mark an instance's password as sensitive.
			for address, action := range w.Plan("-refresh=false") {
				assert.Regexp(t, `^update cloudstack_instance\.`, action+" "+address)
			}
			w.NoChanges()
			w.Must("apply", "-auto-approve", "-refresh-only")
			w.NoChanges("-refresh=false")
			assert.Empty(t, r.Writes())
		})
	}
}

// A rebuilder makes the objects of a state file with the requests that the official provider would send.
type rebuilder struct {
	*site
	oldNew []string
}

// stored has the attributes of every type in the samples.
type stored struct {
	ID, Name, Description, Algorithm, Protocol, Gateway string
	IPAddress                                           string   `json:"ip_address"`
	AddressID                                           string   `json:"ip_address_id"`
	InstanceID                                          string   `json:"virtual_machine_id"`
	NetworkDomain                                       string   `json:"network_domain"`
	PublicPort                                          int      `json:"public_port"`
	PublicEnd                                           int      `json:"public_end_port"`
	PrivatePort                                         int      `json:"private_port"`
	PrivateEnd                                          int      `json:"private_end_port"`
	ICMPType                                            int      `json:"icmp_type"`
	ICMPCode                                            int      `json:"icmp_code"`
	Members                                             []string `json:"member_ids"`
	Sources                                             []string `json:"cidr_list"`
	CIDRList                                            []string
	UUID                                                string
	UUIDs, Tags                                         map[string]string
	Rule, Forward                                       []stored
}

func (r *rebuilder) own(text string) string { return strings.NewReplacer(r.oldNew...).Replace(text) }

func (r *rebuilder) made(old, id string) { r.oldNew = append(r.oldNew, old, id) }

func (r *rebuilder) rebuild(state string) {
	var file struct {
		Resources []struct {
			Type      string
			Instances []struct{ Attributes stored }
		}
	}
	require.NoError(r.t, json.Unmarshal([]byte(state), &file))
	for _, kind := range []string{"network", "instance", "ipaddress", "static_nat", "firewall", "egress_firewall",
		"port_forward", "loadbalancer_rule"} {
		for _, resource := range file.Resources {
			if resource.Type == "cloudstack_"+kind {
				r.add(kind, resource.Instances[0].Attributes)
			}
		}
	}
}

func (r *rebuilder) add(kind string, s stored) {
	switch kind {
	case "network":
		r.network = r.addNetwork(isolatedOffering,
			api.Params{"name": s.Name, "gateway": s.Gateway, "networkdomain": s.NetworkDomain})
		r.made(s.ID, r.network)
	case "instance":
		r.made(s.ID, r.addInstance(api.Params{"name": s.Name, "displayname": s.Name, "ipaddress": s.IPAddress,
			"startvm": "true"}))
	case "ipaddress":
		r.made(s.ID, r.Make("associateIpAddress", "ipaddress",
			api.Params{"networkid": r.network, "ipaddress": s.IPAddress}).ID())
		for key, value := range s.Tags {
			r.Do("createTags", api.Params{"resourceids": r.own(s.ID), "resourcetype": "PublicIpAddress",
				"tags[0].key": key, "tags[0].value": value})
		}
	case "static_nat":
		r.Do("enableStaticNat", api.Params{"ipaddressid": r.own(s.ID), "virtualmachineid": r.own(s.InstanceID)})
	case "firewall":
		r.addRules("createFirewallRule", api.Params{"ipaddressid": r.own(s.ID)}, s.Rule)
	case "egress_firewall":
		r.addRules("createEgressFirewallRule", api.Params{"networkid": r.network}, s.Rule)
	case "port_forward":
		for _, f := range s.Forward {
			r.made(f.UUID, r.Make("createPortForwardingRule", "portforwardingrule", f.ports().With(api.Params{
				"ipaddressid": r.own(s.ID), "virtualmachineid": r.own(f.InstanceID), "protocol": f.Protocol,
			})).ID())
		}
	case "loadbalancer_rule":
		r.addBalancer(s)
	}
}

func (s stored) ports() api.Params {
	return api.Params{
		"publicport": strconv.Itoa(s.PublicPort), "publicendport": strconv.Itoa(cmp.Or(s.PublicEnd, s.PublicPort)),
		"openfirewall":   "false",
		"privateport":    strconv.Itoa(s.PrivatePort),
		"privateendport": strconv.Itoa(cmp.Or(s.PrivateEnd, s.PrivatePort)),
	}
}

func (r *rebuilder) addRules(command string, parent api.Params, blocks []stored) {
	for _, block := range blocks {
		for slot, id := range block.UUIDs {
			params := parent.With(api.Params{"protocol": block.Protocol, "cidrlist": strings.Join(block.Sources, ",")})
			if slot == "icmp" {
				params["icmptype"], params["icmpcode"] = strconv.Itoa(block.ICMPType), strconv.Itoa(block.ICMPCode)
			} else if slot != "all" {
				params["startport"], params["endport"], _ = strings.Cut(slot, "-")
			}
			r.made(id, r.Make(command, "firewallrule", params).ID())
		}
	}
}

func (r *rebuilder) addBalancer(s stored) {
	params := s.ports().With(api.Params{"publicipid": r.own(s.AddressID), "name": s.Name, "algorithm": s.Algorithm,
		"description": cmp.Or(s.Description, s.Name)})
	if s.Protocol != "" {
		params["protocol"] = s.Protocol
	}
	if s.CIDRList != nil {
		params["cidrlist"] = strings.Join(s.CIDRList, ",")
	}
	r.made(s.ID, r.Make("createLoadBalancerRule", "loadbalancer", params).ID())
	r.Do("assignToLoadBalancerRule",
		api.Params{"id": r.own(s.ID), "virtualmachineids": r.own(strings.Join(s.Members, ","))})
}
