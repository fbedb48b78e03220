package cloudstack_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccProtectedDataScenario(t *testing.T) {
	cloud, prefix := acctest.New(t), acctest.Name()
	inZone := api.Params{"zoneid": cloud.Zone().ID()}
	if len(cloud.ListIfKnown("listBackupProviderOfferings", "backupoffering", inZone)) != 2 {
		t.Skip("the scenario needs the backup framework with its dummy provider")
	}
	w := cloud.Workdir(acctest.ReadFile(t, "testdata/scenarios/protected-data/main.tf"))
	w.Env = append(w.Env, "TF_VAR_prefix="+prefix)
	w.Apply()
	w.Check("cloudstack_instance.copy", acctest.Attributes{"template_name": prefix + "-golden", "state": "Running"})
	w.Check("cloudstack_disk.restored", acctest.Attributes{"size": "5", "disk_offering": "Small"})
	source := api.Params{"virtualmachineid": w.ID("cloudstack_instance.source")}
	cloud.Check(cloud.One("listVirtualMachines", "virtualmachine", api.Params{"id": source["virtualmachineid"]}),
		acctest.Attributes{"isoname": prefix + "-drivers", "backupofferingname": prefix + "-gold"})

	w.Env = append(w.Env, "TF_VAR_stop_at=0 22 * * *", "TF_VAR_backups=5", "TF_VAR_bucket_gib=6", "TF_VAR_share_gib=12")
	assert.Contains(t, w.Apply(), "0 added, 4 changed, 0 destroyed")
	cloud.Check(cloud.One("listVMSchedule", "vmschedule", source), acctest.Attributes{"schedule": "0 22 * * *"})
	cloud.Check(cloud.One("listBackupSchedule", "backupschedule", source), acctest.Attributes{"maxbackups": "5"})

	w.Destroy()
	assert.Empty(t, cloud.List("listSnapshots", "snapshot", api.Params{"keyword": prefix}))
}
