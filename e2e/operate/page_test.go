package operate

import (
	"fmt"
	"strings"
	"testing"

	"moudserver/clients/goclient"
	"moudserver/internal/testkit/browser"
	"moudserver/internal/testkit/harness"
	"moudserver/runtime/wire"
)

const editor = `document.querySelector(".code textarea")`

func awaitValue(tab *browser.Tab, part string) {
	tab.Await(fmt.Sprintf("%s.value.includes(%q)", editor, part))
}

// edit selects some text in the editor, and types over it.
func edit(tab *browser.Tab, old, text string) {
	awaitValue(tab, old)
	tab.Eval(fmt.Sprintf(`(area => {
		const at = area.value.indexOf(%q);
		area.focus();
		area.setSelectionRange(at, at + %d);
		document.execCommand("insertText", false, %q);
	})(%s)`, old, len(old), text, editor))
}

func TestThePage(t *testing.T) {
	t.Parallel()
	chromium := browser.Start(t)
	dir := harness.World(t, harness.Files{"main.luau": game, "place.toml": `name = "Sword & <i>Board</i>"`})
	p, d := harness.Serve(t, dir), at(t, "--world", dir)
	url, token := p.Console()
	join(t, p, wire.Greeting{Name: "Bo"}).play("earn", "5 sword,map")
	ann := join(t, p, wire.Greeting{Name: "<i>Ann</i>"}).rejoin(p)
	ann.play("lose", "0 map")
	ann.play("earn", "5 map")

	tab := chromium.Open(url)
	tab.AwaitText("This console is locked")
	tab.Close()
	tab = chromium.Open(url + "/#token=" + token)
	tab.AwaitText("Sword & <i>Board</i>")
	if shown := tab.Eval("location.href + document.body.innerText"); strings.Contains(shown, token) {
		t.Errorf("the token stays on the screen: %s", shown)
	}

	// "I lost my sword."
	tab.Type(".heading input", "ann\r")
	tab.Await(`document.querySelectorAll("tbody tr").length == 1`)
	tab.Click("tbody a")
	tab.AwaitText("2 changes since version 1")
	tab.Screenshot("console-player")
	ann.play("find", "5 map,gem")
	tab.AwaitText("3 changes since version 1")
	tab.Click(`[name="Put back"]`)
	p.Stderr.Await(`operator: set`)
	ann.play("look", "5 map,gem,sword")

	// An edit from a stale view keeps the player's progress, or says what is in its way.
	awaitValue(tab, `"sword"`)
	edit(tab, `"coins": 5`, `"coins": 100`)
	ann.play("earn", "10 map,gem,sword")
	ann.play("lose", "10 gem,sword")
	tab.Click(`[name="Save"]`)
	tab.AwaitText("coins was 5 and is now 10")
	tab.Screenshot("console-conflict")
	tab.Click(`[name="Overwrite those parts"]`)
	p.Stderr.Await(`operator: set`)
	ann.play("buy", "100 gem,sword")

	tab.AwaitText("vip")
	tab.Click(`[name="Restore all"]`)
	tab.Click(`dialog [value="yes"]`)
	tab.AwaitText("order-1")
	ann.play("fail", "0 sword,map")

	checkStores(tab, d)
	checkBoards(tab, d)

	tab.Click(`nav [href="#sessions"]`)
	tab.AwaitText(ann.key())
	tab.Screenshot("console-sessions")
	harness.Save(t, dir, "main.luau", "local x =")
	tab.Click(`nav [href="#log"]`)
	for _, text := range []string{"<b>boom</b>", "loaded\tBo", "operator: restore", "the last good code is running"} {
		tab.AwaitText(text)
	}
	tab.Screenshot("console-log")
	tab.Click(`nav [href="#overview"]`)
	tab.Await(`document.querySelector('.gold [title*="tick"]') && document.querySelector('.blue [title*="commit"]')`)

	checkBans(t, tab, p, ann)
	p.Stop()
	tab.AwaitText("Disconnected")
}

func checkStores(tab *browser.Tab, d target) {
	const odd = `{"10":1,"9":2,"__proto__":{"a":1e+308},"big":9007199254740992,"bytes":"\udcff\r\u0000é","n":%d,"small":5e-324,"zero":-0}`
	d.do("set", "odd", "k/\xfe<b>", fmt.Sprintf(odd, 1))
	d.do("set", "odd", "other", "1")
	tab.Click(`nav [href="#stores"]`)
	tab.AwaitText("Choose a key")
	tab.Eval(`(s => (s.value = "#stores/store/odd", s.onchange()))(document.querySelector("select"))`)
	tab.AwaitText("other")
	tab.Type(".inset input", "k/")
	tab.Await(`document.querySelectorAll(".list a").length == 1`)
	tab.Click(".list a")
	edit(tab, `"n": 1`, `"n": two`)
	tab.Click(`[name="Save"]`)
	tab.AwaitText("not JSON")
	edit(tab, `two`, `2`)
	tab.Click(`[name="Save"]`)
	tab.AwaitText("1 change since version 1")
	tab.Screenshot("console-stores")
	d.expect(fmt.Sprintf(odd, 2), "get", "odd", "k/\xfe<b>")
}

func checkBoards(tab *browser.Tab, d target) {
	tab.Click(`nav [href="#boards"]`)
	tab.AwaitText("<i>Ann</i>")
	tab.Screenshot("console-boards")
	tab.Click(`tbody tr:first-child [name="Remove"]`)
	tab.Click(`dialog [value="yes"]`)
	tab.Await(`document.querySelectorAll("tbody tr").length == 1`)
	contains(d.t, d.do("top", "coins"), `"value":5,"name":"Bo"}]`)
}

func checkBans(t *testing.T, tab *browser.Tab, p *harness.Process, ann player) {
	again := wire.Greeting{Token: ann.Welcome.Token}
	tab.Click(`nav [href="#players"]`)
	tab.Click(`tbody tr:nth-child(2) [name="Kick"]`)
	tab.Type("dialog input", "Take a break\r")
	_, err := ann.Await(harness.Context(t), "never")
	contains(t, fmt.Sprint(err), "Take a break")

	tab.Type(".heading input", "ann")
	tab.AwaitText("Not on this server")
	tab.Click(`[name="Ban"]`)
	tab.Type("dialog input", "Cheating\r")
	tab.Await(`document.querySelector('[name="Unban"]')`)
	tab.Screenshot("console-players")
	_, err = goclient.Dial(harness.Context(t), p.URL(), again)
	contains(t, fmt.Sprint(err), "You are banned until", "Cheating")
	tab.Click(`[name="Unban"]`)
	p.Stderr.Await("operator: unban")
	harness.Join(t, p.URL(), again)
}
