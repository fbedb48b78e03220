package tf

import "regexp"

const dnsLabel = `[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?`

var dnsName = regexp.MustCompile(`^` + dnsLabel + `(\.` + dnsLabel + `)*$`)

// MaxNetworkDomain is how many characters the DNS suffix of a network may have. It leaves room for a host name.
const MaxNetworkDomain = 190

// IsDNSName reports whether a name consists of valid labels, with dots between them and none at the end.
func IsDNSName(name string) bool { return dnsName.MatchString(name) }
