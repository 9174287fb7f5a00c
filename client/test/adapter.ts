// An editor at the other end of a debug adapter.
import { execa } from 'execa';
import { EventEmitter, once } from 'node:events';
import { onTestFinished } from 'vitest';
import { StreamMessageReader, StreamMessageWriter } from 'vscode-languageserver-protocol/node';

export class Adapter {
  messages = new EventEmitter();
  sequence = 0;

  constructor([command, ...args], cwd) {
    const adapter = execa(command, args, { cwd, buffer: false, reject: false, stderr: 'inherit' });
    onTestFinished(() => (adapter.kill(), adapter));
    this.writer = new StreamMessageWriter(adapter.stdin);
    new StreamMessageReader(adapter.stdout).listen((message) => {
      const isHalt = message.event === 'stopped' || message.event === 'terminated';
      this.messages.emit(isHalt ? 'halt' : (message.event ?? `answer ${message.request_seq}`), message);
    });
  }

  async request(command, args = {}) {
    const seq = ++this.sequence;
    void this.writer.write({ seq, type: 'request', command, arguments: args });
    const [{ success, message, body }] = await once(this.messages, `answer ${seq}`);
    if (!success) throw new Error(`${command}: ${message}`);
    return body;
  }

  async launch(configuration) {
    await Promise.all([once(this.messages, 'initialized'), this.request('initialize', { adapterID: 'ordeal' })]);
    return this.halt(Promise.all([this.request('launch', configuration), this.request('configurationDone')]));
  }

  /** `command` is "continue" or "next". */
  go(command) {
    return this.halt(this.request(command, { threadId: this.threadId }));
  }

  async evaluate(expression) {
    return (await this.request('evaluate', { expression, frameId: this.frames[0].id, context: 'watch' })).result;
  }

  /** Where it stops, as "main 7", or "end". */
  async halt(cause) {
    const [[{ event, body }]] = await Promise.all([once(this.messages, 'halt'), cause]);
    if (event === 'terminated') return 'end';
    this.threadId = body.threadId;
    this.frames = (await this.request('stackTrace', { threadId: this.threadId })).stackFrames;
    return `${this.frames[0].name} ${this.frames[0].line}`;
  }
}
