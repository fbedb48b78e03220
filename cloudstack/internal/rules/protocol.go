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

// Protocol returns a protocol in the form to send and to compare. The numbers of TCP, UDP and ICMP become their names,
// because the server drops the ports of a protocol that it gets as a number.
func Protocol(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	switch number, err := strconv.ParseUint(text, 10, 8); {
	case err != nil:
		return text
	case number == 1:
		return ICMP
	case number == 6:
		return TCP
	case number == 17:
		return UDP
	default:
		return strconv.FormatUint(number, 10)
	}
}

// HasPorts reports whether a [Protocol] is TCP or UDP.
func HasPorts(protocol string) bool { return protocol == TCP || protocol == UDP }

// ProtocolProblem returns what keeps text from being a protocol, worded to follow an attribute's name, or "".
func ProtocolProblem(text string) string {
	_, err := strconv.ParseUint(Protocol(text), 10, 8)
	if err == nil || slices.Contains([]string{TCP, UDP, ICMP, All}, Protocol(text)) {
		return ""
	}
	return fmt.Sprintf("must be tcp, udp, icmp, all or a number up to 255, not %q", text)
}
