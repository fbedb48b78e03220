package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The protocols that have a name.
const (
	TCP  = "tcp"
	UDP  = "udp"
	ICMP = "icmp"
	All  = "all"
)

// AnyICMP is the ICMP type or code that stands for all of them.
const AnyICMP = -1

// Protocol returns a protocol in the form to send and to compare. Like the server, it names no number but that of ICMP.
func Protocol(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	switch number, err := strconv.ParseUint(text, 10, 8); {
	case err != nil:
		return text
	case number == 1:
		return ICMP
	default:
		return strconv.FormatUint(number, 10)
	}
}

// Named turns the numbers of TCP and UDP into their names, and returns any other [Protocol] as it is.
func Named(protocol string) string {
	switch protocol {
	case "6":
		return TCP
	case "17":
		return UDP
	}
	return protocol
}

// HasPorts reports whether a [Protocol] is TCP or UDP by name.
func HasPorts(protocol string) bool { return protocol == TCP || protocol == UDP }

// ProtocolProblem returns what keeps text from being a protocol, worded to follow an attribute's name, or "".
func ProtocolProblem(text string) string {
	if _, err := strconv.ParseUint(Protocol(text), 10, 8); err == nil || slices.Contains([]string{TCP, UDP, ICMP, All}, Protocol(text)) {
		return ""
	}
	return fmt.Sprintf("must be tcp, udp, icmp, all or a number up to 255, not %q", text)
}
