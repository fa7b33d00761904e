import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { type Document, isMap, isSeq, parseDocument } from 'yaml';
import { type Mapping, selectMappings } from '../spec/data';
import { Failure } from './failure';

type Section = 'cluster' | 'user' | 'context';

/** A kubeconfig, edited so that its other entries and its comments stay. */
export class KubeconfigFile {
  private readonly document: Document;

  constructor(readonly path = defaultPath()) {
    const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
    this.document = parseDocument(text.trim() ? text : 'apiVersion: v1\nkind: Config\n');
    if (this.document.errors.length > 0 || !isMap(this.document.contents))
      throw new Failure(`${path} is not a kubeconfig. It is left as it is; give another with --kubeconfig.`);
  }

  get(section: Section, name: string): Mapping | undefined {
    const entries = selectMappings(this.document.toJS(), `${section}s.*`);
    return selectMappings(
      entries.find((entry) => entry.name === name),
      section,
    )[0];
  }

  set(section: Section, name: string, value: object): void {
    const entry = this.document.createNode({ name, [section]: value });
    const list = this.document.get(`${section}s`);
    if (!isSeq(list) || list.items.length === 0)
      return this.document.set(`${section}s`, this.document.createNode([entry]));
    const index = list.items.findIndex((item) => isMap(item) && item.get('name') === name);
    list.set(index < 0 ? list.items.length : index, entry);
  }

  save(currentContext: string): void {
    this.document.set('current-context', currentContext);
    // A link is followed, and the file is replaced in one step, because it holds the logins to every other cluster too.
    const target = existsSync(this.path) ? realpathSync(this.path) : this.path;
    const draft = `${target}.${process.pid}`;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, this.document.toString({ lineWidth: 0 }), { mode: 0o600 });
    renameSync(draft, target);
  }
}

/** As kubectl chooses: the first listed file that exists, or else the last. */
function defaultPath(): string {
  const listed = (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  return listed.find(existsSync) ?? listed.at(-1) ?? join(homedir(), '.kube', 'config');
}
