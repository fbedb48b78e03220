package vpn

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/ipv4"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The sizes of the server's columns. It does not check them, and fails with an internal error.
const (
	maxPolicyText = 30
	maxPeerText   = 40
	maxRangesText = 200
)

var (
	ciphers = []string{"aes128", "aes192", "aes256", "3des"}
	hashes  = []string{"sha256", "sha384", "sha512", "sha1", "md5"}
	groups  = []string{
		"modp2048", "modp3072", "modp4096", "modp6144", "modp8192", "curve25519", "modp2048s224", "modp2048s256",
		"modp1536", "modp1024", "modp1024s160",
	}
)

// expandPolicy spells a policy as the server wants it. It also reads strongSwan's form, with a dash before the group.
func expandPolicy(policy string) string {
	proposals := tf.SplitList(strings.ToLower(policy))
	for i, proposal := range proposals {
		if parts := splitProposal(proposal); len(parts) >= 2 {
			proposals[i] = strings.Join(append([]string{parts[0] + "-" + parts[1]}, parts[2:]...), ";")
		}
	}
	return strings.Join(proposals, ",")
}

func splitProposal(proposal string) []string {
	return strings.FieldsFunc(proposal, func(r rune) bool { return strings.ContainsRune("-; \t\r\n", r) })
}

func policyProblem(policy string, needsGroup bool) string {
	proposals := tf.SplitList(strings.ToLower(policy))
	if len(proposals) == 0 {
		return `holds no proposal. Write one, such as "aes256-sha256;modp2048"`
	}
	for _, proposal := range proposals {
		parts := splitProposal(proposal)
		switch {
		case len(parts) < 2 || len(parts) > 3:
			return fmt.Sprintf(`must have the form CIPHER-HASH;GROUP, such as "aes256-sha256;modp2048", not %q`,
				proposal)
		case len(parts) == 2 && needsGroup:
			return fmt.Sprintf(`needs a Diffie-Hellman group: write "%s;modp2048", for example`, proposal)
		}
		nouns, choices := []string{"cipher", "hash", "group"}, [][]string{ciphers, hashes, groups}
		for i, part := range parts {
			if !slices.Contains(choices[i], part) {
				return fmt.Sprintf("has the %s %q, which CloudStack does not know. Use one of %s",
					nouns[i], part, strings.Join(choices[i], ", "))
			}
		}
	}
	return tf.TextProblem(expandPolicy(policy), maxPolicyText)
}

func policySchema(needsGroup bool, description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, Description: description,
		ValidateDiagFunc: tf.NonZero(tf.Check(func(policy string) string { return policyProblem(policy, needsGroup) })),
		DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
			return old != "" && expandPolicy(old) == expandPolicy(planned)
		},
	}
}

// remoteRanges reads a comma-separated list of CIDRs, in its order.
func remoteRanges(list string) []netip.Prefix {
	var ranges []netip.Prefix
	for _, item := range tf.SplitList(list) {
		ranges = append(ranges, ipv4.Prefix(item))
	}
	return ranges
}

func expandRanges(list string) string {
	var items []string
	for _, prefix := range remoteRanges(list) {
		items = append(items, prefix.String())
	}
	return strings.Join(items, ",")
}

func sameRanges(_, old, planned string, _ *schema.ResourceData) bool {
	return old != "" && tf.SameList(expandRanges(old), expandRanges(planned))
}

func rangesProblem(list string) string {
	items := tf.SplitList(list)
	if len(items) == 0 {
		return `holds no range. Write one, such as "192.168.0.0/24"`
	}
	for _, item := range items {
		if problem := ipv4.PrefixProblem(item); problem != "" {
			return problem
		}
	}
	if problem := tf.TextProblem(expandRanges(list), maxRangesText); problem != "" {
		return problem
	}
	ranges := remoteRanges(list)
	for i, prefix := range ranges {
		if at := slices.IndexFunc(ranges[:i], prefix.Overlaps); at >= 0 {
			return fmt.Sprintf("has both %s and %s, which overlap. Keep only the larger range", ranges[at], prefix)
		}
	}
	return ""
}

// keyProblem refuses what the server stores but the router cannot read, since it writes the key between quotes.
func keyProblem(key string) string {
	switch {
	case strings.ContainsAny(key, "\r\n"):
		return "holds a line end, which the router cannot use. If the key comes from a file, wrap it in trimspace()"
	case strings.Contains(key, `"`):
		return "holds a double quote, which the router cannot use. Choose another key"
	}
	return tf.TextProblem(key, tf.MaxText)
}

const hostLabel = `[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?`

// hostName has a letter at the start of its last label, so that a mistyped address is not taken for a name.
var hostName = regexp.MustCompile(`^(?i)(` + hostLabel + `\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)

func peerProblem(peer string) string {
	if !ipv4.Address(peer).IsValid() && !hostName.MatchString(strings.TrimSpace(peer)) {
		return fmt.Sprintf(`must be an IPv4 address or a DNS name, such as "203.0.113.10", not %q`, peer)
	}
	return tf.TextProblem(strings.TrimSpace(peer), maxPeerText)
}

func samePeer(_, old, planned string, _ *schema.ResourceData) bool {
	return old != "" && strings.EqualFold(old, strings.TrimSpace(planned))
}
