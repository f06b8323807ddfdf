import { useState } from "preact/hooks";
import { useApi } from "../api/client";
import type { Evidence, Excerpt, Place, Test, Unknown } from "../api/types";
import { impactOf } from "../shell/address";
import { Fold, Loaded } from "./states";
import { commandLine, fileName } from "./words";

const tokens = /("(?:\\.|[^"\\])*"?)|((?:^|\s)\/\/.*|^\s*\/?\*.*)|(@\w+)|\b(class|interface|enum|record|public|private|protected|static|final|void|new|return|if|else|for|while|try|catch|finally|throws?|extends|implements|import|null|true|false|this|var|def)\b/;
const tokenClasses = [undefined, "string", "comment", "annotation", "keyword"];

/** One line of source, coloured. It is only ever text. */
export function Code({ text }: { text: string }) {
  const parts = text.slice(0, 2000).split(tokens);
  return <code>{parts.map((part, i) => (part && i % 5 ? <span class={tokenClasses[i % 5]}>{part}</span> : part))}{text.length > 2000 && "…"}</code>;
}

/** Text in which backticks mark code. */
export const Prose = ({ text }: { text: string }) => <>{text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? <code>{part}</code> : part))}</>;

export const PlaceName = ({ at }: { at: Place }) => <small class="place" title={at.file}>{fileName(at.file)}{at.line > 0 && `:${at.line}`}</small>;

/** The lines around a place, as the workspace has them now. */
export function Source({ at, around = 2 }: { at: Place; around?: number }) {
  const [extra, setExtra] = useState(0);
  const excerpt = useApi<Excerpt>("/source", { file: at.file, from: Math.max(1, at.line - around - extra), to: Math.max(1, at.line) + around + extra });
  return (
    <figure class="source">
      <figcaption>
        <span title={at.file}>{at.file.slice(0, at.file.lastIndexOf("/") + 1)}</span><b>{fileName(at.file)}:{at.line}</b>
        <button class="plain" onClick={() => setExtra(extra + 10)}>More lines</button>
      </figcaption>
      <Loaded from={excerpt}>
        {({ from, lines }) => {
          const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
          return lines.map((line, i) => <div class={from + i === at.line ? "line proof" : "line"}><i>{from + i}</i><Code text={line.slice(indent)} /></div>);
        }}
      </Loaded>
    </figure>
  );
}

/** A witness path. A step without its own text, and of the workspace as it is, has it loaded. */
export function Witness({ steps, live = false }: { steps: Evidence[]; live?: boolean }) {
  return (
    <ol class="trail">
      {steps.map((step) => (
        <li>
          <div class="row"><span class="grow">{step.note}</span>{step.before && <span class="tag">before</span>}{!live && <PlaceName at={step} />}</div>
          {live ? <Source at={step} around={0} /> : step.source && <div class="snippet"><Code text={step.source.trim()} /></div>}
        </li>
      ))}
    </ol>
  );
}

export function UnknownRow({ unknown, live = true }: { unknown: Unknown; live?: boolean }) {
  return (
    <Fold summary={<><span class="unknown-mark">?</span><span class="grow">{unknown.message}</span><PlaceName at={unknown} /></>}>
      {unknown.remedy && <p>{unknown.remedy}</p>}
      {live && unknown.line > 0 ? <Source at={unknown} /> : <p class="muted">{unknown.file}</p>}
      {live && unknown.node && <a href={impactOf(unknown.node)}>See what depends on this code</a>}
    </Fold>
  );
}

export function TestRow({ test, outcome }: { test: Test; outcome?: string }) {
  return (
    <Fold summary={<><span class="name" title={test.name}>{test.name.replace(/^([a-z0-9_]+\.)+(?=[A-Z])/, "")}</span>{outcome && <span class={`tag ${outcome}`}>{outcome}</span>}</>}>
      <p class="muted">{test.reason}{!test.file && ". It does not exist yet."}</p>
      {test.command && <div class="snippet"><code>{commandLine(["cd", test.dir])} && {commandLine(test.command)}</code></div>}
    </Fold>
  );
}
