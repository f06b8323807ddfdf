package shell

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

func curl(c *call) {
	const bodies = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string --url-query"
	f := parseFlags(c.args(), bodies+" -o -T -H -u -X -A -e -b -c -D -w -m -x -K -E --output --output-dir --upload-file --header --user --request "+
		"--cookie --cookie-jar --dump-header --write-out --max-time --retry --cacert --cert --key --config --unix-socket --url --oauth2-bearer")
	addresses := append(f.values("--url"), f.operands...)
	defer c.markLocal(len(c.effects), addresses)
	for _, body := range f.values(strings.Fields(bodies)...) {
		name, value, _ := strings.Cut(body, "=")
		switch {
		case strings.HasPrefix(body, "@"):
			body = c.contents(body[1:])
		case strings.HasPrefix(value, "@") || strings.HasPrefix(value, "<") && f.has("-F", "--form"):
			file, _, _ := strings.Cut(value[1:], ";")
			body = name + " " + c.contents(file)
		}
		c.send(ChannelNetwork, body)
	}
	for _, file := range f.values("-T", "--upload-file") {
		c.send(ChannelNetwork, c.contents(file))
	}
	c.signIn(append(f.values("-H", "--header", "-u", "--user", "-b", "--cookie", "--oauth2-bearer"), addresses...))
	outputs := f.values("-o", "--output")
	for i := 0; f.has("-O", "--remote-name") && i < len(addresses); i++ {
		if name, _, _ := strings.Cut(path.Base(addresses[i]), "?"); known(name) {
			outputs = append(outputs, name)
		}
	}
	for _, output := range outputs {
		if dir := f.value("--output-dir"); dir != "" {
			output = dir + "/" + output
		}
		c.download(output)
	}
	c.io.out.add(stream{})
}

// markLocal marks the effects from an index on, if every address is this machine's.
func (c *call) markLocal(first int, addresses []string) {
	for _, address := range addresses {
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		if parsed, err := url.Parse(address); err != nil || !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, parsed.Hostname()) {
			return
		}
	}
	for i := first; i < len(c.effects) && len(addresses) > 0; i++ {
		c.effects[i].Local = true
	}
}

// signIn records headers and addresses. A credential passed to them by variable is in its proper use.
func (c *call) signIn(values []string) {
	for _, value := range values {
		if !strings.HasPrefix(value, "file:") && !strings.HasPrefix(value, "/") {
			c.add(Effect{Kind: Send, Channel: ChannelNetwork, Text: value, TypedOnly: true})
		}
	}
}

func (c *call) download(output string) {
	if output != "-" && output != "" {
		c.open(output, false)
		c.wrote(output, stream{}, false)
	}
}

func wget(c *call) {
	f := parseFlags(c.args(), "-O -o -P -i --output-document --post-data --post-file --body-data --body-file --header")
	for _, body := range f.values("--post-data", "--body-data") {
		c.send(ChannelNetwork, body)
	}
	for _, file := range f.values("--post-file", "--body-file") {
		c.send(ChannelNetwork, c.contents(file))
	}
	c.signIn(append(f.values("--header"), f.operands...))
	c.download(f.value("-O", "--output-document"))
	c.io.out.add(stream{})
}

// forge follows the clients of code hosts, whose comments and descriptions are public.
func forge(c *call) {
	c.io.out.add(stream{})
	const texts = "-b -t -m -n -f -d -c --body --title --message --notes --description --comment --raw-field --subject"
	f := parseFlags(c.args(), "-b -t -m -n -f -F --body --title --message --notes --description --comment --raw-field --subject --field --body-file --notes-file --input")
	if slices.Contains([]string{"secret", "variable", "auth"}, f.operand(0)) {
		return
	}
	for _, text := range f.values(strings.Fields(texts)...) {
		c.send(ChannelComment, text)
	}
	files := f.values("--body-file", "--notes-file", "--input")
	for _, field := range f.values("-F", "--field") {
		if _, value, isField := strings.Cut(field, "="); !isField {
			files = append(files, field)
		} else if file, isFile := strings.CutPrefix(value, "@"); isFile {
			files = append(files, file)
		} else {
			c.send(ChannelComment, field)
		}
	}
	if f.operand(0) == "gist" && f.operand(1) == "create" {
		files = append(append(files, cmp.Or(f.operand(2), "-")), from(f.operands, 3)...)
	}
	for _, file := range files {
		c.send(ChannelComment, c.contents(file))
	}
}

// sendsAll is for programs whose arguments and input are the message.
func sendsAll(channel string) func(*call) {
	return func(c *call) {
		for _, arg := range c.args() {
			if !strings.HasPrefix(arg, "/") { // a path alone names a local file
				c.send(channel, arg)
			}
		}
		if c.io.in != nil {
			c.send(channel, c.io.input())
		}
		c.io.out.add(stream{})
	}
}
