package host

import (
	"context"
	"net/url"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func createHost(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	creation, err := expandHost(ctx, d, m.Client)
	if err != nil {
		return err
	}
	// A host that has just booted may not answer yet, and a cluster takes no second host until its first is up.
	err = patienceOf(d, "create_timeout").retry(ctx, func() (bool, error) {
		_, err := tf.Create(ctx, d, m, creation)
		return api.Refused(err, 0, "Guid is not updated", "Cannot find the server resources"), err
	})
	if err != nil {
		return err
	}
	err = api.Poll(ctx, "the new host to be Up", func() (bool, error) {
		host, err := hosts.Get(ctx, m.Client, d.Id())
		return err == nil && host.State == up, err
	})
	if err != nil {
		return err
	}
	// addHost has no name, and ignores its own allocationstate.
	if name := tf.Get[string](d, "name"); name != "" {
		rename := byID("updateHost", d.Id()).With(api.Params{"name": name})
		if err := m.Client.Exec(ctx, rename.Repeatable()); err != nil {
			return err
		}
	}
	return applyHostState(ctx, d, m.Client)
}

func expandHost(ctx context.Context, d *schema.ResourceData, c *api.Client) (api.Creation[cloudstack.Host], error) {
	place, err := expandPlacement(tf.ConfigOf(d)).complete(ctx, c)
	if err != nil {
		return api.Creation[cloudstack.Host]{}, err
	}
	address := tf.Get[string](d, "url")
	p := api.SDK.Host.NewAddHostParams(place.hypervisor, place.podID, address, place.zoneID)
	if place.clusterID != "" {
		p.SetClusterid(place.clusterID)
	} else {
		tf.SetGiven(p.SetClustername, tf.Get[string](d, "cluster_name"))
	}
	tf.SetGiven(p.SetUsername, tf.Get[string](d, "username"))
	tf.SetGiven(p.SetPassword, tf.SecretOf(d, "password"))
	tags := api.WithoutEmpty(api.Params{"hosttags": expandHostTags(d)})
	return api.Creation[cloudstack.Host]{
		Kind: hosts, Request: api.Build(api.SDK.Host.AddHost, p).With(tags), Name: address,
		Filters: api.WithoutEmpty(api.Params{"podid": place.podID, "clusterid": place.clusterID, "details": "min"}),
		Matches: func(host *cloudstack.Host) bool { return isAt(host, address) },
	}, nil
}

// isAt reports whether a URL names the host, by its IP address or by its name with or without a domain.
func isAt(host *cloudstack.Host, address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	name, own := strings.ToLower(parsed.Hostname())+".", strings.ToLower(host.Name)+"."
	return parsed.Hostname() == host.Ipaddress || strings.HasPrefix(name, own) || strings.HasPrefix(own, name)
}
