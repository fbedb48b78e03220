package rulelist

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const icmpOmitted = "icmp_omitted"

// Traffic is what one rule of a firewall or a security group matches, apart from addresses.
type Traffic struct {
	Protocol string
	// Ports is nil for all ports, and for a protocol without any.
	Ports              *rules.Ports
	ICMPType, ICMPCode int

	// written is the port as the block spells it.
	written                  string
	typeOmitted, codeOmitted bool
}

// NewTraffic returns the traffic of a rule on the server, without the fields that its protocol does not use.
func NewTraffic(protocol string, ports *rules.Ports, icmpType, icmpCode int) Traffic {
	t := Traffic{Protocol: rules.Protocol(protocol)}
	switch {
	case t.Protocol == rules.ICMP:
		t.ICMPType, t.ICMPCode = icmpType, icmpCode
	case t.HasPorts() && ports != nil:
		t.Ports, t.written = ports, ports.String()
	}
	return t
}

// HasPorts reports whether the protocol has ports.
func (t Traffic) HasPorts() bool { return rules.HasPorts(t.Protocol) }

// ExpandTraffic returns a block's traffic, port by port.
func ExpandTraffic(block tf.Config) []Traffic {
	t := Traffic{Protocol: rules.Protocol(block.String("protocol"))}
	if block.Given("ports") {
		t.Protocol = rules.Named(t.Protocol) // With a number, the server would drop the ports and open them all.
	}
	if t.Protocol == rules.ICMP {
		t.ICMPType, t.typeOmitted = icmpField(block, "icmp_type")
		t.ICMPCode, t.codeOmitted = icmpField(block, "icmp_code")
	}
	if !t.HasPorts() || !block.Given("ports") {
		return []Traffic{t}
	}
	var perPort []Traffic
	for _, t.written = range block.Strings("ports") {
		if ports, err := rules.ParsePorts(t.written); err == nil {
			t.Ports = &ports
			perPort = append(perPort, t)
		}
	}
	return perPort
}

func icmpField(block tf.Config, name string) (value int, omitted bool) {
	if !block.Has(name) {
		return rules.AnyICMP, true
	}
	return block.Int(name), false
}

// Key is the protocol with its ports.
func (t Traffic) Key() string {
	if t.Ports == nil {
		return t.Protocol
	}
	return t.Protocol + " " + t.Ports.String()
}

// Accepts compares the ICMP fields. An omitted one also takes the 0 that the official provider sends for it.
func (t Traffic) Accepts(existing Traffic) bool {
	return (t.ICMPType == existing.ICMPType || t.typeOmitted && existing.ICMPType == 0) &&
		(t.ICMPCode == existing.ICMPCode || t.codeOmitted && existing.ICMPCode == 0)
}

// Overlaps reports whether the server takes two rules for the same traffic. To it, "all ports" overlaps no range.
func (t Traffic) Overlaps(other Traffic) bool {
	if t.Protocol != other.Protocol || t.ICMPType != other.ICMPType || t.ICMPCode != other.ICMPCode {
		return false
	}
	if t.Ports == nil || other.Ports == nil {
		return t.Ports == other.Ports
	}
	return t.Ports.Overlaps(*other.Ports)
}

func (t Traffic) String() string {
	if t.Protocol == rules.ICMP {
		return fmt.Sprintf("icmp type %d code %d", t.ICMPType, t.ICMPCode)
	}
	return t.Key()
}

// Slot is the rule's key in uuids.
func (t Traffic) Slot() string {
	switch {
	case t.Ports != nil:
		return t.written
	case t.HasPorts():
		return "all_ports"
	}
	return t.Protocol
}

// Kind is equal for rules that differ in their ports alone, and so can share a block.
func (t Traffic) Kind() string {
	return fmt.Sprintln(t.Protocol, t.ICMPType, t.ICMPCode, t.Ports == nil)
}

// FlattenTraffic returns the arguments of a block for rules of one [Traffic.Kind].
func FlattenTraffic(group []Traffic) tf.Values {
	ports := []string{}
	for _, t := range group {
		if t.Ports != nil {
			ports = append(ports, t.Ports.String())
		}
	}
	return tf.Merge(group[0].FlattenICMP(group[0]), tf.Values{"protocol": group[0].Protocol, "ports": ports})
}

// FlattenICMP returns the ICMP attributes of a block that asked for t and has existing, or none for another protocol.
func (t Traffic) FlattenICMP(existing Traffic) tf.Values {
	if t.Protocol != rules.ICMP {
		return tf.Values{}
	}
	values := tf.Values{"icmp_type": existing.ICMPType, "icmp_code": existing.ICMPCode}
	if t.typeOmitted || t.codeOmitted {
		values[icmpOmitted] = true
	}
	return values
}

// TrafficBlocks is the schema of the optional blocks that have the attributes of [TrafficSchema]. The SDK hashes an
// omitted ICMP field as 0, so the -1 that is stored for one must hash alike, or plans would show its block as replaced.
func TrafficBlocks(attributes tf.Schema, description string) *schema.Schema {
	block := &schema.Resource{Schema: attributes}
	hash := schema.HashResource(block)
	return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: block, Description: description, Set: func(item any) int {
		values, _ := item.(tf.Values)
		values = tf.Merge(values)
		for _, name := range []string{"icmp_type", "icmp_code"} {
			if values[icmpOmitted] == true && values[name] == rules.AnyICMP {
				values[name] = 0
			}
		}
		return hash(values)
	}}
}

// CheckTraffic is the part of [Format.Check] for the arguments of [TrafficSchema].
func CheckTraffic(block tf.Config) (problem, warning string) {
	for _, t := range ExpandTraffic(block) {
		switch {
		case t.ICMPType == rules.AnyICMP && t.ICMPCode > 0:
			return fmt.Sprintf("icmp_code is %d, which means nothing without a type. Set icmp_type", t.ICMPCode), ""
		case !t.HasPorts() && block.Given("ports"):
			return "", fmt.Sprintf("ports has no effect with protocol %q. Remove it, or use tcp or udp", t.Protocol)
		}
	}
	return "", ""
}

// TrafficSchema returns the attributes of a block that [ExpandTraffic] reads, and uuids.
func TrafficSchema(protocol schema.SchemaValidateDiagFunc, protocols, ports, slots string) tf.Schema {
	icmp := func(noun string, limit int) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.Between(rules.AnyICMP, limit),
			Description: "ICMP " + noun + ", or -1 for any. Left out, a new rule gets -1, and an existing rule with 0 stays.",
		}
	}
	return tf.Schema{
		"protocol":  {Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(protocol), Description: protocols},
		"ports":     StringSet(rules.PortsProblem, "TCP or UDP ports and ranges, such as `22` and `8000-8010`. "+ports),
		"icmp_type": icmp("type", 255),
		"icmp_code": icmp("code", 16),
		icmpOmitted: tf.Computed(schema.TypeBool, "Whether the configuration leaves out the ICMP type or code."),
		"uuids": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "IDs of the block's rules in CloudStack, by " + slots + ".",
		},
	}
}
