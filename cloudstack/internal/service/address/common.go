// Package address holds public IP addresses and what is built on them: firewalls, port forwards, static NAT and load
// balancer rules. Egress and IPv6 firewalls, which belong to a network, are here too.
package address

import (
	"context"
	"slices"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const defaultTimeout = 15 * time.Minute

var (
	addresses = api.ListerOf[cloudstack.PublicIpAddress](kinds.PublicAddress)
	networks  = api.ListerOf[cloudstack.Network](kinds.Network)
	instances = api.ListerOf[instanceRow](kinds.Instance.With(api.Params{"details": "nics"}))
)

type instanceRow struct {
	ID   string   `json:"id"`
	NICs []nicRow `json:"nic"`
}

type nicRow struct {
	NetworkID   string `json:"networkid"`
	VPCID       string `json:"vpcid"`
	IPAddress   string `json:"ipaddress"`
	IsDefault   bool   `json:"isdefault"`
	Secondaries []struct {
		IPAddress string `json:"ipaddress"`
	} `json:"secondaryip"`
}

func (n nicRow) hasSecondary(ip string) bool {
	for _, secondary := range n.Secondaries {
		if secondary.IPAddress == ip {
			return true
		}
	}
	return false
}

// onAddressSchema has the attributes of a resource whose ID is that of its address.
func onAddressSchema() tf.Schema {
	return tf.Schema{
		"ip_address_id": rulelist.ParentSchema("public IP address", "cloudstack_ipaddress"),
		"network_id":    tf.ComputedText("ID of the address's network. It is empty in a VPC."),
		"vpc_id":        tf.ComputedText("ID of the address's VPC, if it has one."),
		"allocated_at":  allocatedAtSchema(),
	}
}

func allocatedAtSchema() *schema.Schema {
	return tf.ComputedText(
		"When the public IP address was acquired, in RFC 3339 format. If the address " +
			"is released and acquired again, this time differs, and the provider no longer treats the address as " +
			"yours.")
}

// allocatedAt returns the time in UTC, so that it stays the same if the server's time zone changes.
func allocatedAt(ip *cloudstack.PublicIpAddress) string {
	at, err := api.ParseTime(ip.Allocated)
	if err != nil {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}

// flattenHolder returns the network or the VPC that holds an address, and since when. A VPC's address belongs to a tier
// only while it has rules there, so the tier is left out.
func flattenHolder(ip *cloudstack.PublicIpAddress) tf.Values {
	values := tf.Values{"network_id": ip.Associatednetworkid, "vpc_id": ip.Vpcid, "allocated_at": allocatedAt(ip)}
	if ip.Vpcid != "" {
		values["network_id"] = ""
	}
	return values
}

// heldAddress reads an address. A released address keeps its ID when it is handed out again. So it counts as gone if
// it was allocated at another time than the state says, or if it is in another network or VPC.
func heldAddress(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string,
) (*cloudstack.PublicIpAddress, error) {
	ip, err := addresses.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if err != nil {
		return nil, err
	}
	state := tf.StateOf(d)
	moved := state.Given("network_id") && state.String("network_id") != ip.Associatednetworkid
	if state.Given("vpc_id") {
		moved = state.String("vpc_id") != ip.Vpcid
	}
	since := allocatedAt(ip)
	reacquired := state.Given("allocated_at") && since != "" && since != state.String("allocated_at")
	if ip.State == "Free" || reacquired || moved && ip.State != "Allocating" && !ip.Isportable {
		return nil, &api.NotFoundError{Noun: addresses.Noun, ID: id}
	}
	return ip, nil
}

func projectOf(ip *cloudstack.PublicIpAddress) lookup.Ref {
	return lookup.Ref{ID: ip.Projectid, Name: ip.Project}
}

// within returns the list parameters for the objects of a project, or with "" for those outside projects.
func within(projectID string) api.Params {
	return tf.Owner{ProjectID: projectID}.Scope()
}

// networkTo returns the network in which a VPC's address or a portable address reaches an instance. Any other address
// has only one network, and gives "".
func networkTo(
	ctx context.Context, m *tf.Meta, ip *cloudstack.PublicIpAddress, instanceID, guestIP string,
) (string, error) {
	if ip.Vpcid == "" && !ip.Isportable {
		return "", nil
	}
	vm, err := instances.GetIn(ctx, m.Client, instanceID, ip.Projectid)
	if err != nil {
		return "", err
	}
	for _, fits := range []func(nicRow) bool{
		func(n nicRow) bool { return guestIP != "" && (n.IPAddress == guestIP || n.hasSecondary(guestIP)) },
		func(n nicRow) bool { return n.NetworkID == ip.Associatednetworkid },
		func(n nicRow) bool { return ip.Vpcid != "" && n.VPCID == ip.Vpcid },
		func(n nicRow) bool { return n.IsDefault },
	} {
		if at := slices.IndexFunc(vm.NICs, fits); at >= 0 {
			return vm.NICs[at].NetworkID, nil
		}
	}
	return "", nil
}
