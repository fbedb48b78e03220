package compute

import (
	"context"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// InstanceSource is the data source cloudstack_instance.
func InstanceSource() *schema.Resource {
	source := instanceSource(true)
	nic := nicAttributes()
	nic["ip_address"] = &schema.Schema{
		Type: schema.TypeString, Optional: true, Computed: true,
		Description: "IPv4 address. If you set it, only an instance that has this address on a NIC is found.",
	}
	source.Options["nic"] = &schema.Schema{
		Type: schema.TypeList, Optional: true, Computed: true, Elem: &schema.Resource{Schema: nic},
		Description: source.Attributes["nic"].Description,
	}
	source.Complete = func(ctx context.Context, _ *schema.ResourceData, m *tf.Meta, vm *instance) (tf.Values, error) {
		if vm.Vgpuprofilename == "" || vm.Vgpuprofileid != "" {
			return tf.Values{}, nil
		}
		o, err := findOffering(ctx, m.Client, vm.Serviceofferingid)
		return tf.Values{"gpu": flattenGPU(vm, o)}, err
	}
	return source.Singular("Finds one instance that is not destroyed.")
}

// InstancesSource is the data source cloudstack_instances.
func InstancesSource() *schema.Resource {
	return instanceSource(false).Plural("instances", "Lists the instances that are not destroyed. "+
		"Only root admins get the IDs in `gpu`.")
}

func instanceSource(singular bool) datasource.Source[instance] {
	kind := instances
	kind.Params = api.Params{"details": instanceParts, "state": "present"}
	return datasource.Source[instance]{
		Kind: kind, Attributes: sourceAttributes(), Flatten: flattenFound,
		Keys: map[string]string{
			"name": "name", "display_name": "", "zone_id": "zoneid", "service_offering_id": "serviceofferingid",
			"template_id": "templateid", "network_id": "networkid", "state": "", "has_gpu": "",
		},
		Options: tf.Schema{
			"tags": {
				Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: singular,
				Description: "Tags. If you set them, only instances that have all of these tags are found.",
			},
		},
		Keep: hasTagsAndAddresses,
	}
}

func hasTagsAndAddresses(d *schema.ResourceData, vm *instance) bool {
	for _, block := range tf.ConfigOf(d).Items("nic") {
		wanted := cleanIP(block.String("ip_address"))
		_, found := findNIC(vm, func(n cloudstack.Nic) bool { return n.Ipaddress == wanted })
		if block.Given("ip_address") && !found {
			return false
		}
	}
	return datasource.HasWantedTags(d, tf.TagMap(vm.Tags))
}

func sourceAttributes() tf.Schema {
	attributes := tf.Schema{
		"cpu_number":        tf.Computed(schema.TypeInt, "Number of CPUs."),
		"cpu_speed":         tf.Computed(schema.TypeInt, "Speed of each CPU, in MHz."),
		"memory":            tf.Computed(schema.TypeInt, "Memory, in MiB."),
		"has_gpu":           tf.Computed(schema.TypeBool, "Whether the service offering has a GPU."),
		"delete_protection": tf.Computed(schema.TypeBool, "Whether the server refuses to destroy the instance."),
		"gpu":               gpuSchema(),
		"nic":               networkSchema()["nic"],
		"tags": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true, Description: "Tags.",
		},
	}
	for name, description := range map[string]string{
		"instance_id":           "The same as `id`.",
		"name":                  "Host name.",
		"display_name":          "Name that the UI shows.",
		"group":                 "Name of the instance group.",
		"account":               "Name of the account that owns the instance. It is empty in a project.",
		"project":               "Name of the project.",
		"project_id":            "ID of the project.",
		"created":               "When the instance was created.",
		"state":                 "State, such as `Running` or `Stopped`.",
		"host_id":               "ID of the instance's host. Only root admins see it.",
		"zone_id":               "ID of the zone.",
		"zone_name":             "Name of the zone.",
		"template_id":           "ID of the template.",
		"template_name":         "Name of the template.",
		"service_offering_id":   "ID of the service offering.",
		"service_offering_name": "Name of the service offering.",
		"network_id":            "ID of the network of the default NIC.",
		"ip_address":            "IPv4 address of the default NIC.",
	} {
		attributes[name] = tf.ComputedText(description)
	}
	return attributes
}

func flattenFound(vm *instance) tf.Values {
	main := defaultNIC(vm)
	return tf.Values{
		"id": vm.Id, "instance_id": vm.Id, "name": vm.Name, "display_name": vm.Displayname, "group": vm.Group,
		"account": vm.Account, "project": vm.Project, "project_id": vm.Projectid, "created": vm.Created,
		"state": vm.State, "host_id": vm.Hostid, "zone_id": vm.Zoneid, "zone_name": vm.Zonename,
		"template_id": vm.Templateid, "template_name": vm.Templatename,
		"service_offering_id": vm.Serviceofferingid, "service_offering_name": vm.Serviceofferingname,
		"cpu_number": vm.Cpunumber, "cpu_speed": vm.Cpuspeed, "memory": vm.Memory,
		"has_gpu": vm.Vgpuprofilename != "", "gpu": flattenGPU(vm, nil), "network_id": main.Networkid,
		"ip_address": main.Ipaddress, "nic": flattenNICs(vm), "delete_protection": vm.Deleteprotection,
		"tags": tf.TagMap(pendingstart.Without(vm.Tags)),
	}
}
