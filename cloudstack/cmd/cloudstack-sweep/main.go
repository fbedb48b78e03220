// Command cloudstack-sweep removes what failed acceptance tests left on a cloud: the objects whose names start with
// "tfacc-". It takes the provider's environment variables, and needs a root admin's keys.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/testing/sweep"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func main() {
	dryRun := flag.Bool("dry-run", false, "list the leftovers, and remove nothing")
	flag.Parse()
	if err := run(*dryRun); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(dryRun bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	provider := cloudstack.Provider()
	if problems := provider.Configure(ctx, terraform.NewResourceConfigRaw(nil)); problems.HasError() {
		return errors.New(problems[0].Summary)
	}
	meta, _ := provider.Meta().(*tf.Meta)
	return sweep.Sweep{Client: meta.Client, Chosen: sweep.IsTestName, DryRun: dryRun, Out: os.Stdout}.Run(ctx)
}
