package compute

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type offering = cloudstack.ServiceOffering

var offerings = api.ListerOf[offering](kinds.ServiceOffering)

// A dimension is one part of an instance's size.
type dimension struct {
	argument, detail, unit string
	// bound ends the names of the offering's details that limit it, and least is the server's own minimum.
	bound string
	least int
}

var dimensions = [...]dimension{
	{argument: "cpu_number", detail: "cpuNumber", unit: "CPUs", bound: "cpunumber", least: 1},
	{argument: "cpu_speed", detail: "cpuSpeed", unit: "MHz", bound: "cpuspeed", least: 1},
	{argument: "memory", detail: "memory", unit: "MiB", bound: "memory", least: 32},
}

// A size has a value for each of the dimensions, or 0 where it is open.
type size [len(dimensions)]int

func instanceSize(vm *instance) size { return size{vm.Cpunumber, vm.Cpuspeed, vm.Memory} }
func offeringSize(o *offering) size  { return size{o.Cpunumber, o.Cpuspeed, o.Memory} }

func sizeSchema() tf.Schema {
	argument := func(what string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
			Description: what + " It is required if the service offering does not fix it. If you remove it " +
				"later, the instance keeps its present value.",
		}
	}
	return tf.Merge(
		tf.Reference("service_offering", schema.Schema{
			Required: true,
			Description: "Name or ID of the service offering. Prefer the ID. If you give the name, and the offering " +
				"is replaced under the same name, the instance stays on the old offering. A change does not move " +
				"the root disk to other storage. After a change of host tags, a root admin's running instance " +
				"restarts on a host that has them. In other cases, CloudStack 4.20 and later tries the last host " +
				"first, unless the setting `vm.strict.host.tags` names the tags.",
		}),
		tf.Schema{
			"cpu_number": argument("Number of CPUs."),
			"cpu_speed":  argument("Speed of each CPU, in MHz."),
			"memory":     argument("Memory, in MiB."),
			"gpu":        gpuSchema(),
		})
}

// flattenSize takes the offering as nil if the caller cannot see it.
func flattenSize(d tf.Getter, vm *instance, o *offering) tf.Values {
	return tf.Merge(
		tf.FlattenReference(d, "service_offering", lookup.Ref{ID: vm.Serviceofferingid, Name: vm.Serviceofferingname}),
		tf.Values{"cpu_number": vm.Cpunumber, "cpu_speed": vm.Cpuspeed, "memory": vm.Memory, "gpu": flattenGPU(vm, o)})
}

// expandSize returns the size that is written, as arguments or in details. The values are the planned ones, which
// honour ignore_changes.
func expandSize(d arguments) (written size) {
	config := tf.ConfigOf(d)
	details := config.StringMap("details")
	for i, dim := range dimensions {
		if config.Given(dim.argument) {
			written[i] = tf.Get[int](d, dim.argument)
		} else if details[dim.detail] != "" {
			written[i] = number(tf.Get[string](d, "details."+dim.detail))
		}
	}
	return written
}

// number is 0 for text that is no number.
func number(text string) int {
	value, _ := strconv.Atoi(strings.TrimSpace(text))
	return value
}

// fitSize returns the whole size of an instance on an offering: what the offering fixes, or else what is written, or
// else what the instance has.
func fitSize(o *offering, written, current size) (size, error) {
	fitted := offeringSize(o)
	for i, dim := range dimensions {
		if fitted[i] != 0 {
			if written[i] != 0 && written[i] != fitted[i] {
				return size{}, fmt.Errorf("%s is %d, but service offering %q fixes it at %d %s. Leave it out, or "+
					"choose an offering that leaves it open",
					dim.argument, written[i], o.Name, fitted[i], dim.unit)
			}
			continue
		}
		least, most, bounds := dim.bounds(o)
		switch fitted[i] = cmp.Or(written[i], current[i]); {
		case fitted[i] == 0:
			return size{}, fmt.Errorf("%s is missing: service offering %q leaves it open. Set it to %s", dim.argument,
				o.Name, bounds)
		case fitted[i] < least || fitted[i] > most:
			return size{}, fmt.Errorf("%s is %d, but service offering %q allows %s. Set it within those bounds",
				dim.argument, fitted[i], o.Name, bounds)
		}
	}
	return fitted, nil
}

func (dim dimension) bounds(o *offering) (least, most int, text string) {
	least = cmp.Or(number(o.Serviceofferingdetails["min"+dim.bound]), dim.least)
	most = number(o.Serviceofferingdetails["max"+dim.bound])
	if most == 0 {
		return least, math.MaxInt32, fmt.Sprintf("at least %d %s", least, dim.unit)
	}
	return least, most, fmt.Sprintf("%d to %d %s", least, most, dim.unit)
}

// details returns exactly what the offering leaves open, since the server refuses both more and less.
func (s size) details(o *offering) map[string]string {
	details := map[string]string{}
	for i, dim := range dimensions {
		if offeringSize(o)[i] == 0 {
			details[dim.detail] = strconv.Itoa(s[i])
		}
	}
	return details
}

// findOffering returns an offering, deleted or not, or nil if the caller cannot see it.
func findOffering(ctx context.Context, c *api.Client, id string) (*offering, error) {
	o, err := offerings.GetOnce(ctx, c, id)
	if api.IsNotFound(err, id) || api.Refused(err, api.CodeForbidden) {
		return nil, nil //nolint:nilnil // An instance outlives the caller's view of its offering.
	}
	return o, err
}

func isInactive(o *offering) bool { return o != nil && o.State == "Inactive" }

// resolveOffering returns the offering that the argument names.
func resolveOffering(ctx context.Context, c *api.Client, d tf.Getter, zoneID string) (*offering, error) {
	id, err := lookup.ID(ctx, c, kinds.ServiceOffering, tf.Get[string](d, "service_offering"),
		api.WithoutEmpty(api.Params{"zoneid": zoneID}))
	if err != nil {
		return nil, err
	}
	// Every instance of a fleet asks this at every plan, and an offering's size and GPU never change.
	found, err := offerings.ListOnce(ctx, c, api.Params{"id": id})
	if len(found) == 0 && (err == nil || api.IsUnknownID(err)) {
		return nil, fmt.Errorf("service_offering: the caller sees no service offering with ID %s", id)
	}
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func warnOfDeletedOffering(ctx context.Context, c *api.Client, vm *instance, o *offering) {
	if o != nil && !isInactive(o) {
		return
	}
	// One listing serves a whole fleet. A caller who may not list offerings learns nothing about them.
	active, err := offerings.ListOnce(ctx, c, api.Params{"state": "Active"})
	if err != nil {
		return
	}
	if at := slices.IndexFunc(active, func(a *offering) bool { return a.Name == vm.Serviceofferingname }); at >= 0 {
		tf.Warn(ctx, "The instance's service offering was replaced",
			"Instance %q still has the size and GPUs of the deleted offering %q (%s). The offering that now has that "+
				"name is %s. To move the instance, set service_offering to that ID.", vm.Name, vm.Serviceofferingname,
			vm.Serviceofferingid, active[at].Id)
		return
	}
	tf.Warn(ctx, "The instance's service offering was deleted",
		"Offering %q (%s) is deleted, disabled or no longer offered to this account. Instance %q keeps working, but "+
			"cannot be resized or created again on it. Set service_offering to another offering.",
		vm.Serviceofferingname, vm.Serviceofferingid, vm.Name)
}
