package compute

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Details that stand for other arguments.
const (
	detailUEFI      = "UEFI"
	detailRootSize  = "rootdisksize"
	detailPublicKey = "SSH.PublicKey"
	detailKeyPairs  = "SSH.KeyPairNames"
)

const bootLegacy = "Legacy"

var (
	// hiddenDetails are shown to root admins only.
	hiddenDetails = []string{
		detailRootSize, "cpuOvercommitRatio", "memoryOvercommitRatio", "Message.ReservedCapacityFreed.Flag",
	}
	// serverDetails are written by the server itself.
	serverDetails = append([]string{
		detailUEFI, detailPublicKey, detailKeyPairs, "BIOS", "deployvm", "Encrypted.Password",
	}, hiddenDetails...)
	// adminDetails can be changed by root admins only, whatever readonlydetails says.
	adminDetails = append([]string{"guest.cpu.mode", "guest.cpu.model"}, hiddenDetails...)
)

func detailSchema() tf.Schema {
	deployOnly := func(what string, problem func(key, value string) string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, ForceNew: true,
			ValidateDiagFunc: tf.EachEntry(problem),
			Description: what + " The server does not report them, so after an import the provider assumes that the " +
				"instance has the values in the configuration.",
		}
	}
	properties := deployOnly("Values for the properties of a VMware OVA template.", entryProblem)
	// They often hold passwords. After an import the plan lacks them, and the CLI would then log the written ones.
	properties.Sensitive = true
	return tf.Schema{
		"details": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true,
			ValidateDiagFunc: tf.EachEntry(detailProblem), DiffSuppressFunc: sameDetails,
			Description: "Settings for the hypervisor. They take effect at the next start. The provider does not " +
				"change keys that are not listed here. The keys `cpuNumber`, `cpuSpeed` and `memory` mean the same " +
				"as the arguments `cpu_number`, `cpu_speed` and `memory`. `iothreads` and `io.policy` need KVM.",
		},
		"uefi": {
			Type: schema.TypeBool, Optional: true, Default: false,
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool { return bootsByDetail(d) },
			Description:      "Whether the instance boots with UEFI instead of BIOS.",
		},
		"boot_mode": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.OneOf(bootLegacy, "Secure"),
			DiffSuppressFunc: func(_, old, planned string, d *schema.ResourceData) bool {
				return d.Id() != "" && bootMode(old) == bootMode(planned) || bootsByDetail(d)
			},
			Description: "Boot mode for UEFI: `Legacy` or `Secure`. If it is left out, the mode is `Legacy`.",
		},
		"properties": properties,
		"properties_wo": {
			Type: schema.TypeString, Optional: true, Sensitive: true, WriteOnly: true,
			ValidateDiagFunc: tf.Check(propertiesProblem),
			Description: "The same as `properties`, but stored in neither the plan nor the state. Write the map as " +
				"`jsonencode({ … })`, with strings as values. It needs Terraform or OpenTofu 1.11 or later.",
		},
		"properties_wo_version": {
			Type: schema.TypeInt, Optional: true, ForceNew: true, ValidateDiagFunc: tf.AtLeast(0),
			RequiredWith: []string{"properties_wo"},
			Description:  "Change this number to deploy a new instance with the present `properties_wo`.",
		},
		"nicnetworklist": deployOnly("Network IDs for a VMware OVA template, by the number of each NIC. Use it "+
			"instead of `network_id`, `ip_address` and `network_interface`.", nicNetworkProblem),
	}
}

// bootsByDetail reports whether details has taken the place of uefi and boot_mode, which an import fills instead.
func bootsByDetail(d *schema.ResourceData) bool {
	config := tf.ConfigOf(d)
	return d.Id() != "" && !config.Given("uefi") && config.StringMap("details")[detailUEFI] != ""
}

func bootMode(written string) string { return strings.ToUpper(cmp.Or(written, bootLegacy)) }

func isSizeDetail(key string) bool {
	return slices.ContainsFunc(dimensions[:], func(dim dimension) bool { return dim.detail == key })
}

func withoutSize(details map[string]string) map[string]string {
	details = tf.Merge(details)
	maps.DeleteFunc(details, func(key, _ string) bool { return isSizeDetail(key) })
	return details
}

// maxDetail is the length of the column that holds a value.
const maxDetail = 5120

func entryProblem(key, value string) string {
	return cmp.Or(tf.TextProblem(key, tf.MaxText), tf.TextProblem(value, maxDetail))
}

// namedEntryProblem is for a map whose keys become part of the names of parameters.
func namedEntryProblem(key, value string) string {
	if key == "" || strings.ContainsAny(key, "[]") {
		return "has a key that is empty or holds a square bracket, which cannot be sent. Rename it"
	}
	return entryProblem(key, value)
}

func nicNetworkProblem(key, _ string) string {
	if _, err := strconv.ParseInt(key, 10, 32); err != nil {
		return "is not a NIC number. Use the instance ID that the OVA gives the NIC, such as 7"
	}
	return ""
}

func detailProblem(key, value string) string {
	switch {
	case strings.HasPrefix(strings.ToLower(key), "extraconfig"):
		return "starts with extraconfig, which CloudStack refuses in details. Remove it"
	case isSizeDetail(key) && number(value) < 1:
		return fmt.Sprintf("must be a whole number of at least 1, not %q", value)
	}
	return namedEntryProblem(key, value)
}

// sameDetails hides a size that only moves between details and the arguments of its own.
func sameDetails(_, _, _ string, d *schema.ResourceData) bool {
	config, old := tf.ConfigOf(d), tf.Old(d)
	written := config.StringMap("details")
	for _, dim := range dimensions {
		if value, ok := written[dim.detail]; ok && number(value) != tf.Get[int](old, dim.argument) {
			return false
		}
	}
	return d.Id() != "" && config.Known("details") &&
		maps.Equal(withoutSize(written), withoutSize(tf.StringMap(old, "details")))
}

// detailParams puts every key under one index, the only one that an update reads.
func detailParams(details map[string]string) api.Params {
	params := api.Params{}
	for key, value := range details {
		params["details[0]."+key] = value
	}
	return params
}

// propertiesProblem quotes no value, since those are secret.
func propertiesProblem(text string) string {
	var entries map[string]string
	if json.Unmarshal([]byte(text), &entries) != nil {
		return "must be a JSON object whose values are strings. Write it with jsonencode"
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if problem := entryProblem(key, entries[key]); problem != "" {
			return fmt.Sprintf("entry %q %s", key, problem)
		}
	}
	return ""
}

// expandProperties returns the OVA properties in whichever form they are written.
func expandProperties(config tf.Config) map[string]string {
	entries := config.StringMap("properties")
	_ = json.Unmarshal([]byte(config.String("properties_wo")), &entries) // It is either valid or left out.
	return entries
}

func expandDetails(config tf.Config) api.Params {
	params := detailParams(withoutSize(config.StringMap("details")))
	if config.Bool("uefi") {
		params["boottype"], params["bootmode"] = detailUEFI, bootMode(config.String("boot_mode"))
	}
	for name, fields := range map[string][2]string{
		"properties": {"key", "value"}, "nicnetworklist": {"nic", "network"},
	} {
		entries := config.StringMap(name)
		if name == "properties" {
			entries = expandProperties(config)
		}
		for i, key := range slices.Sorted(maps.Keys(entries)) {
			params[fmt.Sprintf("%s[%d].%s", name, i, fields[0])] = key
			params[fmt.Sprintf("%s[%d].%s", name, i, fields[1])] = entries[key]
		}
	}
	return params
}

// details reports the keys that are managed. An import takes those that neither the server nor the template wrote.
func (r reading) details(ctx context.Context) (tf.Values, error) {
	managed := tf.StringMap(r.d, "details")
	mode, uefi := r.vm.Details[detailUEFI]
	unasked := uefi && !tf.Get[bool](r.d, "uefi")
	var inherited map[string]string
	if r.importing || unasked {
		t, err := templateOf(ctx, r.m.Client, r.vm)
		if err != nil {
			return nil, err
		}
		inherited = t.Details
	}
	if r.importing {
		managed = withoutSize(r.vm.Details)
		maps.DeleteFunc(managed, func(key, value string) bool {
			fromTemplate, has := inherited[key]
			return slices.Contains(serverDetails, key) || has && fromTemplate == value
		})
	}
	values := tf.Values{"details": flattenDetails(managed, r.vm)}
	if unasked && (inherited[detailUEFI] != "" || managed[detailUEFI] != "") {
		return values, nil
	}
	values["uefi"] = uefi
	if bootMode(mode) != bootMode(tf.Get[string](r.d, "boot_mode")) {
		values["boot_mode"] = tf.Canonical(bootMode(mode), bootLegacy, "Secure")
	}
	return values, nil
}

func flattenDetails(managed map[string]string, vm *instance) map[string]string {
	actual := tf.Merge(vm.Details)
	for i, dim := range dimensions {
		actual[dim.detail] = strconv.Itoa(instanceSize(vm)[i])
	}
	details := map[string]string{}
	for key, stored := range managed {
		if value, shown := actual[key]; shown {
			details[key] = value
		} else if slices.Contains(hiddenDetails, key) {
			details[key] = stored
		}
	}
	return details
}

// needsKVM reports whether a deploy drops the detail on other hypervisors. An update stores it, to no effect.
func needsKVM(key string) bool {
	return strings.EqualFold(key, "iothreads") || strings.EqualFold(key, "io.policy")
}

func checkHypervisor(key, hypervisor string) error {
	if !needsKVM(key) || hypervisor == "" || hypervisor == "KVM" {
		return nil
	}
	return fmt.Errorf("details.%s works only on KVM, and the instance's hypervisor is %s. Remove it", key, hypervisor)
}

// checkNewDetails refuses what a deploy would drop, if the template exists already.
func checkNewDetails(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	keys := slices.Sorted(maps.Keys(config.StringMap("details")))
	at := slices.IndexFunc(keys, needsKVM)
	if at < 0 || !m.Client.Configured() {
		return nil
	}
	// The check of the instance's needs reports a name that is not found.
	owner, _ := m.Owner(ctx, d)
	zoneID, _ := lookup.ID(ctx, m.Client, kinds.Zone, config.String("zone"), nil)
	scope := owner.Params().With(api.WithoutEmpty(api.Params{"zoneid": zoneID}))
	id, _ := lookup.ID(ctx, m.Client, kinds.Template, config.String("template"), scope)
	if id == "" {
		return nil
	}
	t, err := templateOf(ctx, m.Client, &instance{Templateid: id, Projectid: owner.ProjectID})
	return cmp.Or(err, checkHypervisor(keys[at], t.Hypervisor))
}
