package host

import (
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const stubID = "00000000-0000-4000-8000-000000000001"

var (
	stubDone  = acctest.Success(`{"success":true}`)
	stubEmpty = acctest.Success(`{}`)
)

// stubRow answers a list with one object, which has stubID and these further fields.
func stubRow(key, fields string) []acctest.Answer {
	return []acctest.Answer{acctest.Success(`{"count":1,"` + key + `":[{"id":"` + stubID + `",` + fields + `}]}`)}
}

func TestASecondHostWaitsForTheFirstOfItsCluster(t *testing.T) {
	client := acctest.Stub(t, acctest.Answers{
		"listClusters": stubRow("cluster", `"hypervisortype":"KVM","podid":"`+stubID+`","zoneid":"`+stubID+`"`),
		"listHosts":    {stubEmpty},
		"addHost": {
			acctest.Refusal(api.CodeInternal, "Guid is not updated for cluster with specified cluster id; need to "+
				"wait for hosts in this cluster to come up"),
			acctest.Refusal(api.CodeInternal, "another refusal"),
		},
	})
	d := Host().Data(&terraform.InstanceState{
		Attributes: map[string]string{"url": "http://192.0.2.7", "create_timeout": "600"},
		RawConfig:  cty.ObjectVal(map[string]cty.Value{"cluster_id": cty.StringVal(stubID)}),
	})
	require.ErrorContains(t, createHost(t.Context(), d, &tf.Meta{Client: client}), "another refusal")
}

func TestMaintenanceWaitsForInstancesThatAreChanging(t *testing.T) {
	refusal := func(cause string) acctest.Answer {
		return acctest.Refusal(api.CodeInternal, "Failed to prepare host for maintenance due to: "+cause+
			" Please wait for them to complete before putting to maintenance.")
	}
	client := acctest.Stub(t, acctest.Answers{
		"prepareHostForMaintenance": {
			refusal("Host contains incoming VMs migrating."), refusal("Host contains VMs in starting/stopping state."),
			stubDone,
		},
		"listHosts": stubRow("host", `"resourcestate":"Maintenance"`),
	})
	require.NoError(t, prepare(t.Context(), client, stubID, enabled))
}

func TestDevicesThatAreGoneAlreadyGiveNoWarning(t *testing.T) {
	// The server names the wrong kind of object, and gives every failure of this command the same code.
	for cause, want := range map[string]int{"No GPU devices found for the provided IDs": 0, "another cause": 1} {
		r := hostRemoval{client: acctest.Stub(t, acctest.Answers{
			"deleteGpuDevice": {acctest.Refusal(api.CodeInternal, "Failed to delete vGPU profile: "+cause)},
		})}
		var warnings diag.Diagnostics
		r.deleteDevices(tf.CollectWarnings(t.Context(), &warnings), []*cloudstack.GpuDevice{{Id: stubID}})
		assert.Len(t, warnings, want, cause)
	}
}

func TestAStoreIsDeletedOnceItsContentsHaveGone(t *testing.T) {
	for _, text := range []string{
		"Cannot delete image store with active snapshots backup!",
		"Cannot delete image store with active volumes backup!",
		"Cannot delete image store with active Templates backup!",
	} {
		client := acctest.Stub(t, acctest.Answers{
			"deleteImageStore": {acctest.Refusal(api.CodeInvalid, text), stubDone},
			"listCapabilities": {acctest.Success(`{"capability":{"cloudstackversion":"4.22.0.0"}}`)},
			"listImageStores":  stubRow("imagestore", `"name":"secondary"`),
			"listTemplates":    {stubEmpty}, "listIsos": {stubEmpty}, "listSnapshots": {stubEmpty},
			"listVolumes": {stubEmpty},
		})
		d := SecondaryStorage().
			Data(&terraform.InstanceState{ID: stubID, Attributes: map[string]string{"zone_id": stubID}})
		require.NoError(t, deleteStore(t.Context(), d, &tf.Meta{Client: client}), text)
	}
}

// Asked for every owner, the filter "executable" leaves out the ISOs of Kubernetes versions, which a new zone copies.
func TestAccAStoreIsSearchedWithTheWidestFilter(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	zoneID := cloud.Zone().ID()
	cloud.Sim.ResetRequests()
	_, err := storedOn(t.Context(), cloud.Client, "", zoneID)
	require.NoError(t, err)
	filters := map[string]string{}
	for _, request := range cloud.Sim.Requests() {
		if filter := request.Params.Get("isofilter") + request.Params.Get("templatefilter"); filter != "" {
			filters[request.Command] = filter
		}
	}
	assert.Equal(t, map[string]string{"listIsos": "all", "listTemplates": "all"}, filters)
}
