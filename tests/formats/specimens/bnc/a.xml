<bncDoc xml:id="A"><teiHeader><title>Cups &amp; pots</title></teiHeader><wtext>
<s n="1"><w c5="AT0" hw="a">A </w><hi><w c5="NN1" hw="café">caf&#233; </w></hi><w c5="NN1">cup</w><c c5="PUN">.</c></s>
<!-- a comment -->
<s n="2_1"><mw c5="AV0"><w c5="PRF">Of </w><w c5="NN1">course </w></mw><gap/><w c5="AT0">the </w>
<w c5="AJ0-NN1">red </w><w c5="PNI">one</w><w c5="UNC"/></s>
</wtext></bncDoc>
