import { posix } from 'node:path';
import { parseSeconds } from '../notations';
import { textAt } from '../pod-view';
import type { DocumentKind } from './judge';

const VERSIONS = ['v1', 'v1beta1', 'v1alpha1'];

export const kubeletConfiguration: DocumentKind = {
  kind: 'KubeletConfiguration',
  apiVersions: ['kubelet.config.k8s.io/v1beta1'],
  lenient: true,
  // This file has no rules here. Its values are judged together with the flags that override them.
  rules: () => undefined,
};

export const credentialProviders: DocumentKind = {
  kind: 'CredentialProviderConfig',
  apiVersions: VERSIONS.map((version) => `kubelet.config.k8s.io/${version}`),

  rules(configuration, judge) {
    const [folder = ''] = judge.listed('image-credential-provider-bin-dir');
    judge.require(configuration, [], 'providers');
    judge.unique(configuration, 'providers.*.name');
    judge.each(configuration, 'providers.*', (provider, at) => {
      judge.require(provider, at, 'name', 'apiVersion', 'matchImages', 'defaultCacheDuration');
      judge.choose(
        provider,
        at,
        'apiVersion',
        VERSIONS.map((version) => `credentialprovider.kubelet.k8s.io/${version}`),
      );
      if (Number(parseSeconds(textAt(provider, 'defaultCacheDuration'))) < 0)
        judge.invalid('cannot be negative', [...at, 'defaultCacheDuration']);

      const name = textAt(provider, 'name');
      const program = posix.join(folder, name);
      if (/[/ ]/.test(name)) judge.invalid("must be the name of a program's file, with no folder", [...at, 'name']);
      else if (name && !judge.isOnNode(program))
        judge.report(
          'flag-file-missing',
          `is for the program ${program}, but nothing writes it. Add it under files`,
          at,
        );
    });
  },
};
