// Command terraform-provider-cloudstack is the Terraform and OpenTofu provider for Apache CloudStack.
package main

import (
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"terraform-provider-cloudstack/cloudstack"
)

func main() {
	debug := flag.Bool("debug", false, "wait for a debugger, and print the TF_REATTACH_PROVIDERS value for the CLI")
	flag.Parse()
	if err := cloudstack.TuneProcess(); err != nil {
		log.Fatal(err)
	}
	server, leave := cloudstack.Join()
	defer leave()
	plugin.Serve(&plugin.ServeOpts{
		GRPCProviderFunc: server, ProviderAddr: "localdomain/provider/cloudstack", Debug: *debug,
	})
}
