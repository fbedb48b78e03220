// Command cloudstack-empty is a provider with our schemas and no behaviour: it sends nothing and checks nothing. The
// benchmarks run it to show what the SDK and the CLI cost by themselves.
package main

import (
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"terraform-provider-cloudstack/cloudstack"
)

func main() {
	if err := cloudstack.TuneProcess(); err != nil {
		log.Fatal(err)
	}
	empty := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
	for name, ours := range cloudstack.Provider().ResourcesMap {
		for _, attribute := range ours.Schema {
			attribute.DiffSuppressFunc = nil
		}
		r := &schema.Resource{
			Schema: ours.Schema, SchemaVersion: ours.SchemaVersion, Timeouts: ours.Timeouts,
			CreateContext: schema.NoopContext, ReadContext: schema.NoopContext, DeleteContext: schema.NoopContext,
		}
		if ours.UpdateWithoutTimeout != nil {
			r.UpdateContext = schema.NoopContext
		}
		empty.ResourcesMap[name] = r
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider { return empty }})
}
