// What a plain run shows that the checks of its pools do not cover.
import type { FaultKind, Run, Subject } from '../engine/types';
import type { Context } from '../torture/context';

const GAPS: Partial<Record<FaultKind, (name: string) => string>> = {
  'no-pool-redzones': (name) =>
    `Some blocks of ${name} have no redzones: it had no more to give, cannot be asked for more, or its blocks are resized by a function with no contract.`,
  'unseen-pool-block': (name) =>
    `${name} seems to hand out a pool's memory but has no "allocates" contract. Its blocks are not checked, and each call of it hides the uses of blocks that were released before.`,
};

function noteOwnMalloc({ tally, build, settings }: Context, { program }: Subject): void {
  const hooked = program.prebuilt ? [] : program.files.flatMap((file) => build.hooksIn(file));
  const start = `${program.name} defines its own malloc`;
  if (!hooked.some((hook) => hook.function === 'malloc'))
    return tally.lose(`${start}, whose blocks are neither checked nor failed.`, 'blind-spot');
  const overruns = settings.poolRedzones ? '' : ', and overruns between its blocks only with --pool-redzones';
  tally.notice({
    code: 'blind-spot',
    message: `${start}, which is checked as a pool: leaks are not looked for${overruns}.`,
  });
}

export function noteGaps(context: Context, subject: Subject, { faults }: Run): void {
  for (const { kind, stack } of faults) {
    if (kind === 'own-malloc') noteOwnMalloc(context, subject);
    const gap = GAPS[kind];
    if (!gap || !stack) continue;
    const [name = '?'] = context.places.functions(stack);
    context.tally.notice({ code: 'blind-spot', message: gap(name) });
  }
}
