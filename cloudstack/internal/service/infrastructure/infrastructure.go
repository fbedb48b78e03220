// Package infrastructure manages zones, their pods, their physical networks and their address ranges.
package infrastructure

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// timeout leaves room to wait for the instances of a zone that the same run destroys.
const timeout = 30 * time.Minute

const (
	enabled  = "Enabled"
	disabled = "Disabled"
)

var (
	zones            = api.ListerOf[cloudstack.Zone](kinds.Zone)
	pods             = api.ListerOf[cloudstack.Pod](kinds.Pod)
	physicalNetworks = api.ListerOf[cloudstack.PhysicalNetwork](kinds.PhysicalNetwork)
	trafficTypes     = api.ListerOf[trafficRow](kinds.TrafficType)
	providers        = api.ListerOf[cloudstack.NetworkServiceProvider](kinds.ServiceProvider)
	vlanRanges       = api.ListerOf[cloudstack.VlanIpRange](kinds.VLANRange)
	storageRanges    = api.ListerOf[cloudstack.StorageNetworkIpRange](kinds.StorageIPRange)

	zoneNeed            = tf.Need{Path: "zone_id", Kind: kinds.Zone}
	podNeed             = tf.Need{Path: "pod_id", Kind: kinds.Pod}
	domainNeed          = tf.Need{Path: "domain_id", Kind: kinds.Domain}
	physicalNetworkNeed = tf.Need{Path: "physical_network_id", Kind: kinds.PhysicalNetwork}
)

// optionalID is the schema of an ID that comes from the named type.
func optionalID(source, description string) *schema.Schema {
	return tf.IDArgument(description, "Use the id of a "+source+" resource or data source")
}

// parentID is the schema of the object that holds a resource for all of its life.
func parentID(source, description string) *schema.Schema {
	return tf.ForceNew(tf.Required(optionalID(source, description)))
}

// stateOf returns an argument that is Enabled or Disabled, as the server spells it.
func stateOf(d tf.Getter, key string) string {
	return tf.Chosen(d, key, enabled, disabled)
}

// parameters maps arguments that hold text to their API parameters.
type parameters map[string]string

// given returns the parameters of the arguments that have a value.
func (p parameters) given(d tf.Getter) api.Params {
	params := api.Params{}
	for key, name := range p {
		params[name] = tf.Get[string](d, key)
	}
	return api.WithoutEmpty(params)
}

// changed returns the parameters of the arguments that change. An empty one clears the value.
func (p parameters) changed(d *schema.ResourceData) api.Params {
	params := api.Params{}
	for key, name := range p {
		if d.HasChange(key) {
			params[name] = tf.Get[string](d, key)
		}
	}
	return params
}

// refuseWhileUsed lets the rest of the run remove what still uses an object, and fails if something is left after that.
// users names what uses the object.
func refuseWhileUsed(ctx context.Context, m *tf.Meta, object string, users func() ([]string, error)) error {
	var names []string
	free, err := m.AwaitOthers(ctx, "the "+object+" to be free", func() (bool, error) {
		var err error
		names, err = users()
		return len(names) == 0, err
	})
	if free || err != nil {
		return err
	}
	return fmt.Errorf("the %s was left as it is, because it is still in use by: %s. Remove those first. To keep "+
		"it in CloudStack, take it out of the state with a removed block", object, tf.Enumerate(names))
}

// namesOf describes the objects of a kind that match the filters.
func namesOf(ctx context.Context, c *api.Client, kind api.Kind, filters api.Params) ([]string, error) {
	rows, err := api.ListerOf[lookup.Row](kind).List(ctx, c, filters)
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = fmt.Sprintf("%s %q", kind.Noun, cmp.Or(row.Name, row.ID))
	}
	return names, err
}

// guestNetworks describes the guest networks of a zone that pass the test, whoever owns them.
func guestNetworks(
	ctx context.Context, c *api.Client, zoneID string, counts func(*cloudstack.Network) bool,
) (names []string, err error) {
	networks, err := api.ListerOf[cloudstack.Network](kinds.Network).ListWithHidden(ctx, c,
		api.EveryOwner().With(api.Params{"zoneid": zoneID}))
	for _, network := range networks {
		if counts(network) {
			names = append(names, fmt.Sprintf("network %q", network.Name))
		}
	}
	return names, err
}
