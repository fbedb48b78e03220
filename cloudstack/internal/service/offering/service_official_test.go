package offering_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// The sample cloud's objects that the offerings refer to.
const (
	sampleZone    = "ee4d69ad-295c-46cf-a553-c0af428e9747"
	sampleDomain  = "ab9a745a-0817-4380-b205-b28a7bde508d"
	sampleDisk    = "be6ecf91-b537-4673-832a-62a9cc16225a"
	sampleProfile = "fa0a4b91-8b4b-42bc-bda5-f6bf4d0ee406"
)

// openSample makes the sample's offerings as the official provider did, which sent each argument under its own name
// and nothing else, and opens the sample on them.
func openSample(t *testing.T, dir string) *acctest.Workdir {
	t.Helper()
	cloud := acctest.Simulated(t, simulator.Options{})
	ids := []string{
		sampleZone, cloud.Zone().ID(), sampleDomain, cloud.Domain().ID(),
		sampleDisk, cloud.One("listDiskOfferings", "diskoffering", api.Params{"name": "Small"}).ID(),
		sampleProfile, cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-2q"}).ID(),
	}
	var state struct {
		Resources []struct {
			Mode, Name string
			Instances  []struct{ Attributes acctest.Row }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(strings.NewReplacer(ids...).Replace(acctest.ReadFile(t, dir,
		"terraform.tfstate"))), &state))
	for _, resource := range state.Resources {
		if resource.Mode != "managed" {
			continue
		}
		stored, params := resource.Instances[0].Attributes, api.Params{}
		addOfficialParams(params, stored)
		hidden := params["diskofferingid"]
		if resource.Name != "linked" {
			delete(params, "diskofferingid")
		}
		made := makeService(cloud, params)
		ids = append(ids, stored.ID(), made.ID())
		if hidden != "" {
			ids = append(ids, hidden, made.Text("diskofferingid"))
		}
	}
	return cloud.Official(dir, ids...)
}

func addOfficialParams(params api.Params, stored acctest.Row) {
	renamed := map[string]string{
		"storagetags": "tags", "zoneids": "zoneid", "domainids": "domainid", "count": "gpucount",
		"display": "gpudisplay",
	}
	for name, value := range stored {
		param := strings.ReplaceAll(name, "_", "")
		if other, ok := renamed[param]; ok {
			param = other
		}
		switch typed := value.(type) {
		case []any:
			params[param] = fmt.Sprint(typed[0])
		case map[string]any:
			if name != "service_offering_details" {
				addOfficialParams(params, typed)
				continue
			}
			for key, detail := range typed {
				params[param+"[0]."+key] = fmt.Sprint(detail)
			}
		default:
			if text := stored.Text(name); text != "" && text != "0" && name != "id" {
				params[param] = text
			}
		}
	}
}

func TestAccOfficialOfferingStateOpens(t *testing.T) {
	w := openSample(t, "../../../testdata/official/v0.6.0/offerings")
	w.OpensUnchanged()
	w.Check("cloudstack_service_offering_fixed.few",
		acctest.Attributes{"disk_offering_id": "", "disk_offering_linked": "false"})
	w.Check("cloudstack_service_offering_fixed.linked", acctest.Attributes{"disk_offering_linked": "true"})
	assert.Contains(t, w.NoChanges(), "CloudStack ignored disk_storage.min_iops, disk_storage.max_iops")
}

func TestAccOfficialGPUOfferingStateOpens(t *testing.T) {
	w := openSample(t, "../../../testdata/official/gpu-pr/offerings")
	w.OpensUnchanged()
	w.Check("cloudstack_service_offering_fixed.many", acctest.Attributes{"gpu.0.count": "2",
		"gpu.0.vgpu_profile_name": "sim-2q", "disk_offering.0.storage_tags": "nvme"})
}
