package rulelist

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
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
	// The server drops the ports of a protocol that it got as a number.
	case t.HasPorts() && ports != nil && strings.EqualFold(protocol, t.Protocol):
		t.Ports, t.written = ports, ports.String()
	}
	return t
}

// HasPorts reports whether the protocol has ports.
func (t Traffic) HasPorts() bool { return rules.HasPorts(t.Protocol) }

// PortParams returns the parameters for the ports, or for the ICMP type and code.
func (t Traffic) PortParams() api.Params {
	params := api.Params{}
	if t.Ports != nil {
		params["startport"], params["endport"] = strconv.Itoa(t.Ports.Start), strconv.Itoa(t.Ports.End)
	}
	if t.Protocol == rules.ICMP {
		params["icmptype"], params["icmpcode"] = strconv.Itoa(t.ICMPType), strconv.Itoa(t.ICMPCode)
	}
	return params
}

// ExpandTraffic returns a block's traffic, port by port.
func ExpandTraffic(block tf.Config) []Traffic {
	t := Traffic{Protocol: rules.Protocol(block.String("protocol"))}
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

// Key is the protocol with its ports. It is the same for a rule without ports and for one that names them all.
func (t Traffic) Key() string {
	if t = t.WithAllPortsNamed(); t.Ports == nil {
		return t.Protocol
	}
	return t.Protocol + " " + t.Ports.String()
}

// WithAllPortsNamed gives TCP or UDP traffic without ports the range of all ports, which a new rule has to name.
func (t Traffic) WithAllPortsNamed() Traffic {
	if t.HasPorts() && t.Ports == nil {
		t.Ports, t.written = new(rules.AllPorts()), rules.AllPorts().String()
	}
	return t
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
	switch {
	case t.Protocol == rules.ICMP:
		return fmt.Sprintf("icmp type %d code %d", t.ICMPType, t.ICMPCode)
	case t.Ports == nil:
		return t.Protocol
	}
	return t.Key()
}

// IDKey is the rule's key in the uuids attribute.
func (t Traffic) IDKey() string {
	switch {
	case t.Ports != nil:
		return t.written
	case t.HasPorts():
		return "all_ports"
	}
	return t.Protocol
}

// BlockKey is equal for rules that differ in their ports alone, and so can share a block.
func (t Traffic) BlockKey() string {
	return fmt.Sprintln(t.Protocol, t.ICMPType, t.ICMPCode, t.Ports == nil)
}

// FlattenTraffic returns the arguments of a block for rules of one [Traffic.BlockKey].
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
	set := func(item any) int {
		values, _ := item.(tf.Values)
		values = tf.Merge(values)
		for _, name := range []string{"icmp_type", "icmp_code"} {
			if values[icmpOmitted] == true && values[name] == rules.AnyICMP {
				values[name] = 0
			}
		}
		return hash(values)
	}
	return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: block, Description: description, Set: set}
}

// CheckTraffic is the part of [Format.Check] for the arguments of [TrafficSchema].
func CheckTraffic(block tf.Config) (problem string) {
	for _, t := range ExpandTraffic(block) {
		switch isICMP := t.Protocol == rules.ICMP; {
		case t.ICMPType == rules.AnyICMP && t.ICMPCode > 0:
			return fmt.Sprintf("icmp_code is %d, which means nothing without a type. Set icmp_type", t.ICMPCode)
		case !isICMP && max(block.Int("icmp_type"), block.Int("icmp_code")) > 0:
			return fmt.Sprintf("icmp_type and icmp_code have no effect with protocol %q. Remove them", t.Protocol)
		case !isICMP && !t.HasPorts() && block.Given("ports"):
			return fmt.Sprintf("ports cannot be used with protocol %q, because CloudStack would apply the rule to "+
				"every port. Remove ports, or use tcp or udp", t.Protocol)
		}
	}
	return ""
}

// CheckNewTraffic is the [Format.CheckNew] for the arguments of [TrafficSchema]. It keeps a forgotten or emptied list
// of ports from opening them all, and refuses ports that an ICMP rule would not have.
func CheckNewTraffic(block tf.Config) string {
	protocol := rules.Protocol(block.String("protocol"))
	if protocol == rules.ICMP && block.Given("ports") {
		return "ports has no effect, because ICMP has no ports. Remove it, and use icmp_type to narrow the rule"
	}
	if !rules.HasPorts(protocol) || block.Given("ports") {
		return ""
	}
	return fmt.Sprintf(`ports is missing or empty, which CloudStack reads as every %s port, so a new rule must name `+
		`its ports. Write ports = ["1-65535"] for every port, or remove the block for none`, protocol)
}

// TrafficSchema returns the attributes of a block that [ExpandTraffic] reads, and uuids. protocols and idKeys are
// sentences that describe the valid protocols and the keys of uuids.
func TrafficSchema(protocol schema.SchemaValidateDiagFunc, protocols, idKeys string) tf.Schema {
	icmp := func(noun string, limit int) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.Between(rules.AnyICMP, limit),
			Description: "The ICMP " + noun + ", or -1 for any. If you leave it out, a new rule matches any " + noun +
				", and an existing rule with the " + noun + " 0 stays as it is.",
		}
	}
	return tf.Schema{
		"protocol": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(protocol), Description: protocols,
		},
		"ports": StringSet(rules.PortsProblem, "TCP or UDP ports and ranges, such as `22` and `8000-8010`. "+
			"A new TCP or UDP rule must name its ports. For every port, write `1-65535`."),
		"icmp_type": icmp("type", 255),
		"icmp_code": icmp("code", 16),
		icmpOmitted: tf.Computed(schema.TypeBool, "Whether the configuration leaves out the ICMP type or code."),
		"uuids": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "The IDs of the block's rules in CloudStack. " + idKeys,
		},
	}
}
