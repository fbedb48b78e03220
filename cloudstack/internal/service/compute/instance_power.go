package compute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Values of power_state.
const (
	powerRunning = "running"
	powerStopped = "stopped"
)

var hosts = api.ListerOf[cloudstack.Host](kinds.Host)

func powerSchema() tf.Schema {
	place := func(what string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.UUID("Use the ID of the " + what),
			Description: "ID of the " + what + " on which the instance starts. Only root admins may set it. If the " +
				"instance runs elsewhere, it is stopped and started there.",
		}
	}
	return tf.Schema{
		"power_state": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: tf.OneOf(powerRunning, powerStopped), DiffSuppressFunc: tf.IgnoreCase,
			Description: "`running` or `stopped`. If it is left out, the provider reports the power state and does " +
				"not manage it. With the server's default settings, a stopped instance keeps its GPUs.",
		},
		"start_vm": {
			Type: schema.TypeBool, Optional: true, Default: true, DiffSuppressFunc: tf.AfterCreation,
			Description: "Whether to start the instance when it is created. `power_state` overrides it. Changing it " +
				"later has no effect: use `power_state` to start or stop an existing instance.",
		},
		"allow_stop_for_update": {
			Type: schema.TypeBool, Optional: true, Default: true,
			// The official provider's state does not have it.
			DiffSuppressFunc: func(_, old, planned string, d *schema.ResourceData) bool {
				return d.Id() != "" && old == "" && planned == "true"
			},
			Description: "Whether the provider may stop and start a running instance to make a change. If it is " +
				"`false`, such a change fails at plan time. If the change only undoes one that was made outside " +
				"Terraform, the plan warns and the apply fails, so that a destroy still works.",
		},
		"host_id":    place("host"),
		"cluster_id": place("cluster"),
		"pod_id":     place("pod"),
		"state": tf.ComputedText(
			"State as the server reports it, such as `Running`, `Stopped` or `Starting`."),
		"current_host_id": tf.ComputedText(
			"ID of the host on which the instance runs. Only root admins see it."),
		"start_pending": tf.Computed(schema.TypeBool, "Whether an earlier apply stopped the instance for a change "+
			"and did not finish. The next apply starts the instance, unless `power_state` is `stopped`."),
	}
}

// shouldBeUp reports whether the instance runs, or was stopped only for a change that has not finished.
func shouldBeUp(vm *instance) bool { return isUp(vm) || pendingstart.In(vm.Tags) }

// planPendingStart plans an update for an instance that runs again too. Its tag has to go, or else a later apply would
// undo a stop that somebody made on purpose.
func planPendingStart(d *schema.ResourceDiff) error {
	if !tf.Get[bool](tf.Old(d), "start_pending") {
		return nil
	}
	failures := []error{
		d.SetNew("start_pending", false), d.SetNewComputed("state"), d.SetNewComputed("current_host_id"),
	}
	if !tf.ConfigOf(d).Given("power_state") {
		failures = append(failures, d.SetNew("power_state", powerRunning))
	}
	return errors.Join(failures...)
}

func isUp(vm *instance) bool {
	return slices.Contains([]string{stateRunning, "Starting", "Migrating"}, vm.State)
}

func flattenPowerState(vm *instance) string {
	if isUp(vm) {
		return powerRunning
	}
	return powerStopped
}

// wantsRunning returns what power_state asks for, or the fallback if it is left out.
func wantsRunning(d arguments, fallback bool) bool {
	if !tf.ConfigOf(d).Given("power_state") {
		return fallback
	}
	return !strings.EqualFold(tf.Get[string](d, "power_state"), powerStopped)
}

func allowsStop(d arguments) bool {
	config := tf.ConfigOf(d)
	return !config.Has("allow_stop_for_update") || !config.Known("allow_stop_for_update") ||
		config.Bool("allow_stop_for_update")
}

// A placement is where an instance runs or has to run. An empty part is free.
type placement struct{ host, cluster, pod string }

func expandPlacement(d tf.Getter) placement {
	return placement{tf.Get[string](d, "host_id"), tf.Get[string](d, "cluster_id"), tf.Get[string](d, "pod_id")}
}

// locate returns where the instance runs. That is nowhere if it is stopped, or if the caller is no root admin.
func locate(ctx context.Context, c *api.Client, vm *instance) (placement, error) {
	if vm.Hostid == "" {
		return placement{}, nil
	}
	host, err := hosts.Get(ctx, c, vm.Hostid)
	if err != nil {
		return placement{}, err
	}
	return placement{host.Id, host.Clusterid, host.Podid}, nil
}

// actual returns where the instance is, in the parts that are not free. A stopped instance is wherever it has to be.
func (p placement) actual(ctx context.Context, c *api.Client, vm *instance) (_ placement, err error) {
	at := placement{host: vm.Hostid}
	if p.cluster != "" || p.pod != "" {
		at, err = locate(ctx, c, vm)
	}
	part := func(wanted, found string) string {
		if wanted == "" {
			return ""
		}
		return cmp.Or(found, wanted)
	}
	return placement{part(p.host, at.host), part(p.cluster, at.cluster), part(p.pod, at.pod)}, err
}

func (r reading) power(ctx context.Context) (tf.Values, error) {
	at, err := expandPlacement(r.d).actual(ctx, r.m.Client, r.vm)
	return tf.Values{
		"power_state": flattenPowerState(r.vm), "state": r.vm.State, "current_host_id": r.vm.Hostid,
		"host_id": at.host, "cluster_id": at.cluster, "pod_id": at.pod, "start_pending": pendingstart.In(r.vm.Tags),
	}, err
}

func startRequest(id string, at placement) api.Request {
	p := api.SDK.VirtualMachine.NewStartVirtualMachineParams(id)
	return api.Build(api.SDK.VirtualMachine.StartVirtualMachine, p).
		With(api.WithoutEmpty(api.Params{"hostid": at.host, "clusterid": at.cluster, "podid": at.pod}))
}

func stopRequest(id string) api.Request {
	return api.Build(api.SDK.VirtualMachine.StopVirtualMachine, api.SDK.VirtualMachine.NewStopVirtualMachineParams(id))
}

// explainStart says what a start that found no host may have lacked, which the server never does.
func explainStart(ctx context.Context, c *api.Client, d tf.Getter, err error, need capacity.Need) error {
	explained := capacity.Explain(ctx, c, err, need)
	if capacity.IsPlacementFailure(err) && (tf.Get[bool](d, "uefi") || tf.Get[string](d, "details."+detailUEFI) != "") {
		return fmt.Errorf("%w. The instance boots with UEFI, which only hosts that are set up for it offer", explained)
	}
	return explained
}

// keepPassword stores the password in a job's result, which is the only place where the server shows one.
func keepPassword(d *schema.ResourceData, result api.Reply) error {
	vm, err := api.Decode[instance](result, instances.Key)
	if err != nil || vm.Password == "" {
		return err
	}
	return tf.Set(d, tf.Values{"password": vm.Password})
}
