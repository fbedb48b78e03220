package storage

import (
	"context"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/servermade"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var diskListing = tf.Listing{
	Kinds: []api.Kind{kinds.Volume.With(api.Params{"type": "DATADISK"})},
	Keep:  []tf.RowTest{notOfFileSystem, servermade.NotForCluster("virtualmachineid"), isMadeAlone},
	Note: "Root disks are left out, and so is a data disk that was deployed with its instance, which has it as " +
		"`disk_offering`. So are the disks of Kubernetes nodes and of shared file systems.",
	NotBy: []string{fromSnapshot.Key},
}

// notOfFileSystem drops the disk of a shared file system, which only its name tells from others.
func notOfFileSystem(_ context.Context, _ *tf.Meta, disk tf.Row) (bool, error) {
	return !strings.HasPrefix(disk.Text("name"), "sharedfs-DATA-") || disk.Text("virtualmachineid") == "", nil
}

// isMadeAlone drops the data disk that an instance was deployed with. The server names it DATA-n beside ROOT-n.
func isMadeAlone(ctx context.Context, m *tf.Meta, disk tf.Row) (bool, error) {
	number, generated := strings.CutPrefix(disk.Text("name"), "DATA-")
	if !generated || disk.Text("virtualmachineid") == "" {
		return true, nil
	}
	roots, err := volumes.List(ctx, m.Client, tf.Owner{ProjectID: disk.Text("projectid")}.Scope().With(
		api.Params{"virtualmachineid": disk.Text("virtualmachineid"), "name": "ROOT-" + number}))
	return len(roots) == 0, err
}
