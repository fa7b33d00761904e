/** kops's `fileAssets`, which become side files and entries of `files`. */
import type { Draft } from './draft';
import { distribute, type Distributed, type Group } from './groups';
import type { Setting } from './setting';

/** What kops gives an asset that names neither. */
const DEFAULT = { folder: '/srv/kubernetes/assets', mode: '0440' };
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

const pathOf = (asset: Setting) => asset.get('path').text ?? `${DEFAULT.folder}/${asset.get('name').text}`;

export class FileAssets {
  private waiting: Distributed[];

  constructor(
    spec: Setting,
    groups: readonly Group[],
    private readonly draft: Draft,
  ) {
    this.waiting = distribute('fileAssets', spec, groups, pathOf);
  }

  /** If `flag` names the path of one of the masters' assets, that asset becomes the file of an option. */
  moveTo(option: string, flag: Setting): void {
    const found = this.waiting.find(({ entry, nodes }) => pathOf(entry) === flag.text && nodes.includes('masters'));
    if (!found) return;
    const file = this.write(found.entry, option);
    if (file) this.draft.set(option, file, flag);
    this.waiting = this.waiting.filter((one) => one !== found);
  }

  /** Adds the assets that no option has taken. */
  addTheRest(): void {
    for (const { entry, nodes } of this.waiting.splice(0)) {
      const source = this.write(entry, 'files');
      if (source)
        this.draft.add('files', { path: pathOf(entry), source, mode: entry.get('mode').text ?? DEFAULT.mode, nodes });
    }
  }

  private write(asset: Setting, option: string): string | undefined {
    const [content, isBase64] = [asset.get('content'), asset.get('isBase64').boolean];
    const text = content.isSet ? content.text : '';
    if (text === undefined || (isBase64 && !BASE64.test(text.replace(/\s/g, '')))) {
      asset.leave('not supported', `Its content is not ${isBase64 ? 'base64' : 'text'}.`);
      return undefined;
    }
    const used = ['name', 'path', 'content', 'isBase64', 'mode'].map((name) => asset.get(name));
    for (const setting of [...used, ...asset.get('roles').items]) setting.carry(option);
    return this.draft.addSideFile('files', pathOf(asset), Buffer.from(text, isBase64 ? 'base64' : 'utf8'));
  }
}
