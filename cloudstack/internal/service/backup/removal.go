package backup

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// keepingProviders are the backup providers that are known to keep the backups of an instance that leaves its
// offering. Veeam and NetWorker delete them, and the server does not ask for "forced" before they do.
var keepingProviders = []string{"dummy", "nas", "kboss"}

func backupsOf(ctx context.Context, c *api.Client, vm *instance) ([]*lookup.Row, error) {
	filters := tf.InProject(vm.Projectid).With(api.Params{"virtualmachineid": vm.Id, "listall": "true"})
	return api.ListerOf[lookup.Row](kinds.Backup).List(ctx, c, filters)
}

// checkBackupsSurvive refuses to take an instance off its offering if that may delete backups.
func checkBackupsSurvive(ctx context.Context, c *api.Client, vm *instance) error {
	if vm.Backupofferingid == "" {
		return nil
	}
	backups, err := backupsOf(ctx, c, vm)
	if err != nil || len(backups) == 0 {
		return err
	}
	cause := "this server does not say whether its backup provider would delete them, as Veeam and NetWorker do"
	if provider := providerOf(ctx, c, vm); slices.Contains(keepingProviders, provider) {
		return nil
	} else if provider != "" {
		cause = fmt.Sprintf("the backup provider %q would delete them", provider)
	}
	return fmt.Errorf("the instance %q stays on the backup offering %q, because it has backups (%d) and %s. To keep "+
		"them, keep the offering, or take this resource out of the state with a removed block. To give them up, "+
		"apply force_destroy = true first", vm.Name, vm.Backupofferingname, len(backups), cause)
}

// providerOf returns the name of the instance's backup provider, or "" if the caller cannot find it out.
func providerOf(ctx context.Context, c *api.Client, vm *instance) string {
	// By its ID, an offering is listed even to users who may not choose it.
	found, _ := offerings.List(ctx, c, api.Params{"id": vm.Backupofferingid})
	if len(found) == 1 && found[0].Provider != "" {
		return found[0].Provider
	}
	settings, _ := api.ListerOf[cloudstack.Configuration](kinds.Configuration).
		List(ctx, c, api.Params{"name": "backup.framework.provider.plugin", "zoneid": vm.Zoneid})
	if len(settings) == 1 {
		return settings[0].Value
	}
	return ""
}

// deleteBackups deletes the newest first, since a later backup can build on an earlier one.
func deleteBackups(ctx context.Context, c *api.Client, vm *instance) error {
	backups, err := backupsOf(ctx, c, vm)
	for _, b := range slices.Backward(backups) {
		p := api.SDK.Backup.NewDeleteBackupParams(b.ID)
		p.SetForced(true)
		request := api.Build(api.SDK.Backup.DeleteBackup, p)
		if err := api.ListerOf[lookup.Row](kinds.Backup).Delete(ctx, c, b.ID, vm.Projectid, request); err != nil {
			return err
		}
	}
	return err
}

// leaveOffering takes the instance off its offering, if it has one.
func leaveOffering(ctx context.Context, c *api.Client, vm *instance, forced bool) error {
	if vm.Backupofferingid == "" {
		return nil
	}
	p := api.SDK.VirtualMachine.NewRemoveVirtualMachineFromBackupOfferingParams(vm.Id)
	p.SetForced(forced)
	err := c.Exec(ctx, api.Build(api.SDK.VirtualMachine.RemoveVirtualMachineFromBackupOffering, p))
	if err != nil {
		return err
	}
	return writeSchedules(ctx, c, vm, nil) // Release 4.20 removes only one of the schedules.
}
