// What a plain run shows that the checks of its pools do not cover.
import type { Run, Subject } from '../engine/types';
import type { Context } from '../torture/context';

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
    if (kind !== 'no-pool-redzones' || !stack) continue;
    const [name] = context.places.functions(stack);
    const message = `Some blocks of ${name} have no redzones, because it cannot be asked for more or had no more to give.`;
    context.tally.notice({ code: 'blind-spot', message });
  }
}
