package speed

import (
	"encoding/json"
	"fmt"
	"testing"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// BenchmarkCallsForOneOffering makes the four calls of an empty plan without a CLI, so that -cpuprofile can show where
// the provider's time goes.
func BenchmarkCallsForOneOffering(b *testing.B) {
	const name = "cloudstack_service_offering_fixed"
	cloud := acctest.Simulated(b, simulator.Options{})
	w := offerings(b, cloud, 1, 1)
	var state struct {
		Resources []struct {
			Instances []struct{ Attributes json.RawMessage }
		}
	}
	require.NoError(b, json.Unmarshal([]byte(acctest.ReadFile(b, w.Dir, "terraform.tfstate")), &state))
	stored := &tfprotov5.RawState{JSON: state.Resources[0].Instances[0].Attributes}

	stateType := cloudstack.Provider().ResourcesMap[name].CoreConfigSchema().ImpliedType()
	written, err := ctyjson.Unmarshal(fmt.Appendf(nil, `{"name": "o0", "cpu_number": 1, "cpu_speed": 500, "memory": 512,
		"gpu": [{"vgpu_profile_id": %q}], "disk_offering": [], "disk_hypervisor": [], "disk_storage": []}`,
		profileID(cloud)), stateType)
	require.NoError(b, err)
	config := &tfprotov5.DynamicValue{}
	config.MsgPack, err = msgpack.Marshal(written, stateType)
	require.NoError(b, err)

	server, ctx := cloud.Configure(cloudstack.Server()), b.Context()
	for b.Loop() {
		opened, err := server.UpgradeResourceState(ctx,
			&tfprotov5.UpgradeResourceStateRequest{TypeName: name, Version: 1, RawState: stored})
		require.NoError(b, err)
		read, err := server.ReadResource(ctx,
			&tfprotov5.ReadResourceRequest{TypeName: name, CurrentState: opened.UpgradedState})
		require.NoError(b, err)
		validated, err := server.ValidateResourceTypeConfig(ctx,
			&tfprotov5.ValidateResourceTypeConfigRequest{TypeName: name, Config: config})
		require.NoError(b, err)
		require.Empty(b, validated.Diagnostics)
		planned, err := server.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{
			TypeName: name, Config: config, PriorState: read.NewState, ProposedNewState: read.NewState,
		})
		require.NoError(b, err)
		require.Equal(b, read.NewState, planned.PlannedState)
	}
}
