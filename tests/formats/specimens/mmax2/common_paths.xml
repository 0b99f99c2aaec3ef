<common_paths>
<basedata_path>Basedata/</basedata_path>
<markable_path>./</markable_path>
<level name="coref">$_coref_level.xml</level>
<level name="sentence">$_sentence_level.xml</level>
</common_paths>
