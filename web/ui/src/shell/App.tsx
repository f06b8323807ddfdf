import { useEffect } from "preact/hooks";
import { setToken, useApi } from "../api/client";
import type { Identity, Overview } from "../api/types";
import { DecisionView } from "../decisions/DecisionView";
import { DecisionsView } from "../decisions/DecisionsView";
import { ImpactView } from "../impact/ImpactView";
import { MapView } from "../map/MapView";
import { Empty, Loaded } from "../parts/states";
import { KnowledgeView } from "../rules/KnowledgeView";
import { RulesView } from "../rules/RulesView";
import { UnknownsView, UnprotectedView } from "../rules/gaps";
import { Search } from "./Search";
import { SignIn } from "./SignIn";
import { param, useAddress } from "./address";
import { toggleTheme, useTheme } from "./theme";

const sections = { "": "Map", impact: "Impact", decisions: "Decisions", rules: "Rules", unprotected: "Unprotected", unknowns: "Unknowns", knowledge: "Knowledge" };

/** A link may carry a token after the #, which reaches no server's log. It leaves the address at once. */
function takeToken(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    setToken(given);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return Boolean(given);
}
takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

export function App() {
  useAddress();
  const me = useApi<Identity>("/me");
  if (me.error?.code === "UNAUTHENTICATED") return <SignIn />;
  return <Loaded from={me}>{(who) => <Shell who={who} />}</Loaded>;
}

function Shell({ who }: { who: Identity }) {
  const [, section = "", id] = location.pathname.split("/");
  const overview = useApi<Overview>("/workspace");
  const theme = useTheme();
  const title = [Object.entries(sections).find(([path]) => path === section)?.[1], overview.data?.name, "BizGuard"].filter(Boolean).join(" · ");
  useEffect(() => void (document.title = title), [title]);
  const signOut = () => {
    setToken("");
    location.reload();
  };
  const view = () => {
    switch (section) {
      case "": return <MapView overview={overview} />;
      case "impact": return <ImpactView />;
      case "decisions": return id ? <DecisionView id={id} who={who} /> : <DecisionsView />;
      case "rules": return <RulesView />;
      case "unprotected": return <UnprotectedView />;
      case "unknowns": return <UnknownsView />;
      case "knowledge": return <KnowledgeView />;
      default: return <Empty title="There is no such page"><a href="/">Open the map</a></Empty>;
    }
  };
  return (
    <>
      <button class="skip" onClick={() => document.querySelector("main")?.focus()}>Skip to the content</button>
      <header class="top">
        <a class="brand" href="/"><img src="/icon.svg" alt="" />BizGuard</a>
        <nav aria-label="Views">
          {Object.entries(sections).map(([path, name]) => <a href={`/${path}`} aria-current={path === section ? "page" : undefined}>{name}</a>)}
        </nav>
        <Search />
        <button class="plain" onClick={toggleTheme}>{theme === "dark" ? "Light" : "Dark"}</button>
        {who.name && <button class="plain who" onClick={signOut} title={`Roles: ${who.roles.join(", ") || "none"}`}>Sign out <b>{who.name}</b></button>}
      </header>
      <main tabIndex={-1} key={`${location.pathname} ${param("symbol")}`}>{view()}</main>
    </>
  );
}
