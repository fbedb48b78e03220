package compute

import (
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// addressArgument is an address that the server chooses unless it is written, in any spelling.
func addressArgument(description string, clean func(string) string, problem func(string) string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.Check(problem),
		DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
			return old != "" && clean(old) == clean(planned)
		},
		Description: description + " If it is left out, the server chooses one.",
	}
}

func ipArgument(description, kind string, accepts func(netip.Addr) bool) *schema.Schema {
	return addressArgument(description, cleanIP, func(text string) string {
		if ip, err := netip.ParseAddr(cleanIP(text)); err != nil || !accepts(ip) {
			return fmt.Sprintf("must be an %s address without a prefix length, not %q", kind, text)
		}
		return ""
	})
}

func ipv4Argument(description string) *schema.Schema {
	return ipArgument(description, "IPv4", netip.Addr.Is4)
}

func ipv6Argument() *schema.Schema { return ipArgument("IPv6 address.", "IPv6", netip.Addr.Is6) }

func macArgument() *schema.Schema {
	return addressArgument("MAC address.", cleanMAC, func(text string) string {
		if mac, err := net.ParseMAC(cleanMAC(text)); err != nil || len(mac) != 6 || mac[0]&1 != 0 {
			return fmt.Sprintf("must be a unicast MAC address such as 02:00:5e:00:53:01, not %q", text)
		}
		return ""
	})
}

// cleanIP returns an address as the server spells it, and other text as it is.
func cleanIP(text string) string {
	if ip, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil {
		return ip.String()
	}
	return text
}

// cleanMAC is [cleanIP] for MAC addresses.
func cleanMAC(text string) string {
	if mac, err := net.ParseMAC(strings.TrimSpace(text)); err == nil {
		return mac.String()
	}
	return text
}
