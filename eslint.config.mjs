import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'build', '.cache', 'test-fixtures'] },
  { files: ['**/*.ts'], extends: [js.configs.recommended, ts.configs.recommended] },
  {
    files: ['client/src/**/*.ts', 'server/src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
);
